"""A finite-horizon Bellman programme over a stock and a Markov chain, with a chance constraint.

The stock is counted in steps drawn: level 0 is where it starts, and a positive move draws it down.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.kernel import kernel
from sage_core.impact.parts import Floats

Policy = NDArray[np.int8]

# Each round halves the logarithm of the range in which the price of a breach is sought.
BISECTIONS = 6
PRICE_RANGE = 1e4


@dataclass(frozen=True)
class Problem:
    moves: NDArray[np.int64]  # [move] steps drawn; of equally good moves the first is taken
    move_cost: Floats  # [day, state, move], infinite where a move is not allowed
    level_cost: Floats  # [level] for ending a day there
    final_cost: Floats  # [level] for ending the last day there
    transition: Floats  # [day, state, next day's state]
    start: Floats  # [state] probabilities on the first day
    safe_level: int  # the deepest level that keeps the buffer


@dataclass(frozen=True)
class Solution:
    policy: Policy  # [day, state, level] -> index into `moves`
    expected_cost: float
    breach_probability: float  # exact while no path can breach the buffer twice
    levels: Floats  # [day, level] probabilities at the end of each day


def backward(problem: Problem, breach_price: float = 0.0) -> tuple[Floats, Policy]:
    """The first day's value by state and level, and the best policy, when a breach has a price."""
    return _backward(
        problem.moves,
        problem.move_cost,
        problem.level_cost,
        problem.final_cost,
        problem.transition,
        problem.safe_level,
        breach_price,
    )


def evaluate(problem: Problem, policy: Policy) -> Solution:
    """Push the distribution of state and level forward under a policy. Nothing is sampled."""
    cost, breach, levels = _forward(
        policy,
        problem.moves,
        problem.move_cost,
        problem.level_cost,
        problem.transition,
        problem.start,
        problem.safe_level,
    )
    return Solution(policy, cost + float((levels[-1] * problem.final_cost).sum()), breach, levels)


def solve_within(problem: Problem, max_breach_probability: float) -> Solution:
    """The policy at the lowest price of a breach that keeps its probability within the limit."""

    def priced(price: float) -> Solution:
        return evaluate(problem, backward(problem, price)[1])

    free = priced(0.0)
    if free.breach_probability <= max_breach_probability:
        return free
    best = priced(np.inf)
    # No dearer breach is needed: at this price one over the limit costs more than it could save.
    high = (best.expected_cost - free.expected_cost) / max(max_breach_probability, 1 / PRICE_RANGE)
    low = high / PRICE_RANGE
    for _ in range(BISECTIONS):
        price = (low * high) ** 0.5
        trial = priced(price)
        if trial.breach_probability <= max_breach_probability:
            best, high = trial, price
        else:
            low = price
    return best


def best_fixed_schedule(problem: Problem) -> Solution:
    """For someone who must fix every move now, without watching the chain. It never breaches the buffer."""
    chances = np.empty(problem.move_cost.shape[:2])
    chances[0] = problem.start
    for day in range(1, len(chances)):
        chances[day] = (chances[day - 1, :, None] * problem.transition[day - 1]).sum(axis=0)
    reachable_cost = np.where(chances[:, :, None] > 0, problem.move_cost, 0.0)
    blind = Problem(
        problem.moves,
        (chances[:, :, None] * reachable_cost).sum(axis=1, keepdims=True),
        problem.level_cost,
        problem.final_cost,
        np.ones((len(chances), 1, 1)),
        np.ones(1),
        problem.safe_level,
    )
    return evaluate(blind, backward(blind, np.inf)[1])


@kernel
def _backward(
    moves: NDArray[np.int64],
    move_cost: Floats,
    level_cost: Floats,
    final_cost: Floats,
    transition: Floats,
    safe_level: int,
    breach_price: float,
) -> tuple[Floats, Policy]:
    days, states, _ = move_cost.shape
    levels = len(level_cost)
    policy = np.zeros((days, states, levels), np.int8)
    value = np.empty((states, levels))
    value[:] = final_cost
    ahead = np.empty((states, levels))
    choice = np.empty(levels)
    for day in range(days - 1, -1, -1):
        for state in range(states):
            row = ahead[state]
            row[:] = level_cost
            for after in range(states):
                chance, later = transition[day, state, after], value[after]
                if chance > 0:
                    for level in range(levels):
                        row[level] += chance * later[level]
        value[:] = np.inf
        for state in range(states):
            choice[:] = 0
            best, row = value[state], ahead[state]
            for index, move in enumerate(moves):
                cost = move_cost[day, state, index]
                if cost == np.inf:
                    continue
                first, stop = max(0, -move), min(levels, levels - move)
                crossing = min(max(safe_level + 1 - max(move, 0), first), stop)
                beyond = max(min(safe_level + 1, stop), crossing)
                _improve(best, choice, row, first, crossing, move, cost, index)
                _improve(best, choice, row, crossing, beyond, move, cost + breach_price, index)
                _improve(best, choice, row, beyond, stop, move, cost, index)
            for level in range(levels):
                policy[day, state, level] = choice[level]
    return value, policy


@kernel
def _improve(
    best: Floats, choice: Floats, ahead: Floats, first: int, stop: int, move: int, cost: float, index: int
) -> None:
    # Unsigned indices and no branch, so that the loop compiles to vector instructions.
    for offset in range(stop - first):
        level = np.uint64(first + offset)
        total = cost + ahead[np.uint64(first + move + offset)]
        better = total < best[level]
        choice[level] = index if better else choice[level]
        best[level] = total if better else best[level]


@kernel
def _forward(
    policy: Policy,
    moves: NDArray[np.int64],
    move_cost: Floats,
    level_cost: Floats,
    transition: Floats,
    start: Floats,
    safe_level: int,
) -> tuple[float, float, Floats]:
    days, states, levels = policy.shape
    mass = np.zeros((states, levels))
    mass[:, 0] = start
    moved = np.empty((states, levels))
    by_level = np.zeros((days, levels))
    cost = breach = 0.0
    for day in range(days):
        moved[:] = 0.0
        for state in range(states):
            for level in range(levels):
                chance = mass[state, level]
                if chance > 0:
                    index = policy[day, state, level]
                    target = level + moves[index]
                    moved[state, target] += chance
                    by_level[day, target] += chance
                    cost += chance * (move_cost[day, state, index] + level_cost[target])
                    if level <= safe_level < target:
                        breach += chance
        mass[:] = 0.0
        for state in range(states):
            for after in range(states):
                chance, source, into = transition[day, state, after], moved[state], mass[after]
                if chance > 0:
                    for level in range(levels):
                        into[level] += chance * source[level]
    return cost, breach, by_level
