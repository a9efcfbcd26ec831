import numpy as np
import pytest
from quantecon.markov import DiscreteDP, backward_induction

from sage_core.response.reserve.sdp import Problem, backward, best_fixed_schedule, evaluate, solve_within

MOVES = np.array([0, -1, 1, 2, 3])
OVER = 0


def random_problem(seed, days=9, states=3, levels=12):
    """State 0 is absorbing and the only one that refills, as in a crisis."""
    rng = np.random.default_rng(seed)
    gap = rng.uniform(0, 5, (days, states))
    gap[:, OVER] = 0
    cost = np.maximum(gap[:, :, None] - np.maximum(MOVES, 0), 0) ** 2 + 0.5 * (MOVES < 0)
    cost[:, OVER + 1 :, MOVES < 0] = np.inf
    transition = rng.dirichlet(np.ones(states), (days, states))
    transition[:, OVER] = np.eye(states)[OVER]
    drawn = np.arange(levels, dtype=float)
    return Problem(MOVES, cost, 0.02 * drawn, 0.5 * drawn, transition, np.eye(states)[1], safe_level=5)


def quantecon_values(problem, breach_price):
    """QuantEcon wants a stationary problem, so the day becomes part of the state."""
    days, states, _ = problem.move_cost.shape
    shape = (days + 1, states, len(problem.level_cost))
    size = np.prod(shape)
    reward = np.full((size, len(MOVES)), -np.inf)
    chance = np.zeros((size, len(MOVES), size))
    for here, (day, state, level) in enumerate(np.ndindex(shape)):
        chance[here, :, here] = 1
        if day == days:
            reward[here, 0] = 0
            continue
        for index, target in enumerate(level + MOVES):
            if 0 <= target < shape[2]:
                cost = problem.move_cost[day, state, index] + problem.level_cost[target]
                reward[here, index] = -cost - (breach_price if level <= problem.safe_level < target else 0)
                chance[here, index] = 0
                chance[here, index].reshape(shape)[day + 1, :, target] = problem.transition[day, state]
    final = np.broadcast_to(-problem.final_cost, shape).ravel()
    with pytest.warns(UserWarning, match="beta=1"):
        values, _ = backward_induction(DiscreteDP(reward, chance, 1.0), days, final)
    return -values[0].reshape(shape)[0]


def simulate(problem, policy, paths, seed):
    rng = np.random.default_rng(seed)
    state, level = np.ones(paths, int), np.zeros(paths, int)
    cost, breached = np.zeros(paths), np.zeros(paths, bool)
    for day in range(len(policy)):
        index = policy[day, state, level]
        level = level + MOVES[index]
        cost += problem.move_cost[day, state, index] + problem.level_cost[level]
        breached |= level > problem.safe_level
        state = (rng.random((paths, 1)) > problem.transition[day, state].cumsum(axis=1)).sum(axis=1)
    return cost + problem.final_cost[level], breached


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("breach_price", [0.0, 3.0])
def test_values_match_quantecon(seed, breach_price):
    problem = random_problem(seed)
    value, policy = backward(problem, breach_price)
    np.testing.assert_allclose(value, quantecon_values(problem, breach_price), atol=1e-10)
    found = evaluate(problem, policy)
    assert found.expected_cost + breach_price * found.breach_probability == pytest.approx(value[1, 0])


@pytest.mark.parametrize("seed", range(3))
def test_the_forward_distribution_matches_simulation(seed):
    problem = random_problem(seed)
    found = evaluate(problem, backward(problem)[1])
    cost, breached = simulate(problem, found.policy, 40_000, seed)
    assert found.breach_probability > 0.05
    assert breached.mean() == pytest.approx(found.breach_probability, abs=0.01)
    assert cost.mean() == pytest.approx(found.expected_cost, rel=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_a_tighter_chance_constraint_is_met_and_costs_more(seed):
    problem = random_problem(seed)
    limits = [1.0, 0.2, 0.05, 0.0]
    found = [solve_within(problem, limit) for limit in limits]
    assert all(each.breach_probability <= limit for each, limit in zip(found, limits, strict=True))
    assert np.all(np.diff([each.expected_cost for each in found]) >= -1e-9)
    assert found[-1].expected_cost > found[0].expected_cost


@pytest.mark.parametrize("seed", range(6))
def test_watching_the_crisis_beats_a_schedule_fixed_today(seed):
    problem = random_problem(seed)
    assert solve_within(problem, 0.05).expected_cost < best_fixed_schedule(problem).expected_cost
