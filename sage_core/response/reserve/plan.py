"""The strategic reserve: a policy for every course of the crisis, and its moves if it runs as stated."""

import math
from dataclasses import dataclass

import numpy as np

from sage_core.contracts.brief import Reserve, ReserveDay
from sage_core.contracts.impact import Fan
from sage_core.contracts.scenario import Scenario
from sage_core.impact.flows import Flows
from sage_core.impact.network import Network
from sage_core.impact.parts import Floats, Ints
from sage_core.impact.relief import Draw
from sage_core.response.procurement.lanes import TOLERANCE_MBBL
from sage_core.response.reserve import sdp
from sage_core.response.reserve.caverns import Caverns
from sage_core.response.reserve.outlook import OVER, STATED, STATES, Outlook, outlook

PARAMS = (
    "buffer_threshold_days",
    "buffer_breach_probability",
    "refill_cost_premium_pct",
    "empty_reserve_cost_share_per_day",
    "demand_elasticity_low",
    "barrels_per_tonne",
    "tank_cushion_days",
    "crisis_swing_share",
    "crisis_swing_days",
)
STOCK_LEVELS = 200
DRAW_SIZES = 10
REFILL_SIZES = 3
MMT_DECIMALS = 6


@dataclass(frozen=True)
class Released:
    reserve: Reserve  # its memo is still to be written
    draws: tuple[Draw, ...]


def plan_reserve(unaided: Flows, aided: Flows, scenario: Scenario, brent_usd_bbl: float) -> Released:
    """`aided` has the replacement cargoes; the reserve meets the gap that they leave."""
    network, today = aided.network, scenario.elapsed_days
    caverns = Caverns.of(aided, scenario.known.reserve_fill_share)
    future = outlook(unaided, aided, scenario)
    problem, step = bellman_problem(network, caverns, future, brent_usd_bbl)
    limit = network.params["buffer_breach_probability"]
    best, fixed = sdp.solve_within(problem, limit), sdp.best_fixed_schedule(problem)
    moved = _moves_as_stated(problem, best.policy, step, caverns, future, aided.gap_mbpd.T[today:])
    moved = np.concatenate([np.zeros((today, len(network.caverns))), moved])

    mmt_per_mbbl = 1 / network.params["barrels_per_tonne"]
    start_mbbl, drawn_mbbl = float(caverns.stock_mbbl.sum()), float(moved[moved > 0].sum())
    starts = (caverns.stock_mbbl * mmt_per_mbbl).round(MMT_DECIMALS)
    plan = _daily_plan(network, starts, moved * mmt_per_mbbl)
    stock_by_level = (start_mbbl - step * np.arange(len(problem.level_cost))) * mmt_per_mbbl
    reserve = Reserve(
        daily_plan=plan,
        prob_above_buffer=round(1 - best.breach_probability, 4) if problem.safe_level >= 0 else 0.0,
        option_value_of_waiting=round(max(fixed.expected_cost - best.expected_cost, 0.0), 1),
        policy_memo="",
        start_mmt=round(float(starts.sum()), MMT_DECIMALS),
        buffer_mmt=round(_buffer_mbbl(network) * mmt_per_mbbl, MMT_DECIMALS),
        capacity_mmt=round(sum(each.capacity_mbbl for each in network.caverns) * mmt_per_mbbl, MMT_DECIMALS),
        caverns_start_mmt=dict(zip((each.id for each in network.caverns), starts.tolist(), strict=True)),
        drawn_mmt=round(sum(day.volume_mmt for day in plan if day.action == "draw"), MMT_DECIMALS),
        drawn_mbbl=round(drawn_mbbl, 3),
        stock_fan_mmt=_stock_fan(best.levels[: len(plan) - today], stock_by_level, today),
        expected_cost_usd_mn={
            "policy": round(best.expected_cost, 1),
            "never_draw": round(sdp.evaluate(problem, np.zeros_like(best.policy)).expected_cost, 1),
            "draw_at_once": round(sdp.evaluate(problem, draw_at_once(problem)).expected_cost, 1),
        },
    )
    days, pumping = np.nonzero(moved > 0)
    draws = map(Draw, pumping.tolist(), days.tolist(), moved[days, pumping].tolist())
    return Released(reserve, tuple(draws))


def _buffer_mbbl(network: Network) -> float:
    return network.params["buffer_threshold_days"] * network.run_mbpd


def bellman_problem(
    network: Network, caverns: Caverns, future: Outlook, brent_usd_bbl: float
) -> tuple[sdp.Problem, float]:
    """The problem in USD million, and the million barrels in one of its steps."""
    params = network.params
    sent = np.stack([caverns.reach(gaps) for gaps in future.gaps])
    reach = sent.sum(axis=2).T
    usable = float(np.minimum(caverns.stock_mbbl, sent.max(axis=0).sum(axis=0)).sum())
    spare = float(caverns.stock_mbbl.sum()) - _buffer_mbbl(network)
    if usable <= TOLERANCE_MBBL or spare < 0:
        step, levels, moves = 1.0, 1, np.zeros(1, np.int64)
    else:
        deepest = math.ceil(reach.max() * STOCK_LEVELS / usable)
        step = float(reach.max()) / deepest
        levels = int(usable / step + TOLERANCE_MBBL) + 1
        fastest_refill = int(min(caverns.fill_mbpd.sum() / step, levels - 1))
        moves = np.concatenate([[0], -_sizes(fastest_refill, REFILL_SIZES), _sizes(deepest, DRAW_SIZES)])

    volume = moves * step
    short = np.maximum(future.gaps.sum(axis=2).T[:, :, None] - np.clip(volume, 0, reach[:, :, None]), 0)
    # The surplus that buyers lose under a straight demand curve.
    move_cost = brent_usd_bbl * short**2 / (2 * abs(params["demand_elasticity_low"]) * network.run_mbpd)
    premium = params["refill_cost_premium_pct"] * brent_usd_bbl
    move_cost += premium * np.maximum(-volume, 0)
    move_cost[:, OVER + 1 :, moves < 0] = np.inf
    missing = step * np.arange(levels)
    problem = sdp.Problem(
        moves=moves,
        move_cost=np.ascontiguousarray(move_cost),
        level_cost=params["empty_reserve_cost_share_per_day"] * brent_usd_bbl * missing,
        final_cost=premium * missing,
        transition=future.transition,
        start=np.eye(len(STATES))[STATED],
        safe_level=math.floor(spare / step),
    )
    return problem, step


def _sizes(largest: int, count: int) -> Ints:
    return np.unique(np.linspace(1, largest, min(count, largest)).round().astype(np.int64))


def draw_at_once(problem: sdp.Problem) -> sdp.Policy:
    """The rule of thumb: cover all that the pumps can, down to the buffer, and refill once it is over."""
    levels = np.arange(len(problem.level_cost))
    policy = np.zeros((*problem.move_cost.shape[:2], len(levels)), np.int8)
    cost = problem.move_cost[:, :, :1]
    for index in np.argsort(np.abs(problem.moves), kind="stable")[1:]:
        move, its_cost = problem.moves[index], problem.move_cost[:, :, index, None]
        useful = np.isfinite(its_cost) if move < 0 else its_cost < cost
        cost = np.minimum(cost, its_cost)
        policy[useful & (levels + move >= 0) & (levels + move <= min(problem.safe_level, levels[-1]))] = index
    return policy


def _moves_as_stated(
    problem: sdp.Problem, policy: sdp.Policy, step: float, caverns: Caverns, future: Outlook, gaps: Floats
) -> Floats:
    """Day by cavern: million barrels drawn, and negative for a refill."""
    stock, gaps = caverns.stock_mbbl.copy(), np.ascontiguousarray(gaps)
    moved = np.zeros((len(gaps), len(stock)))
    missing = 0.0
    for day, gap in enumerate(gaps):
        level = min(math.ceil(missing / step - TOLERANCE_MBBL), policy.shape[2] - 1)
        move = problem.moves[policy[day, STATED if day < future.stated_end else OVER, level]]
        if move:
            # The policy may risk the buffer in a rare, long crisis; the published plan never spends it.
            wanted = min(move, problem.safe_level - missing / step) * step
            moved[day] = caverns.draw(wanted, stock, gap) if move > 0 else -caverns.refill(-wanted, stock)
            stock -= moved[day]
            missing += moved[day].sum()
    return moved


def _daily_plan(network: Network, starts: Floats, moved_mmt: Floats) -> tuple[ReserveDay, ...]:
    # Rounding the running total, not each day, keeps the printed stock adding up.
    moved_so_far = moved_mmt.cumsum(axis=0).round(MMT_DECIMALS)
    moved = np.diff(moved_so_far, axis=0, prepend=0.0).round(MMT_DECIMALS)
    after = np.abs((starts - moved_so_far).sum(axis=1).round(MMT_DECIMALS))
    ids = [cavern.id for cavern in network.caverns]
    return tuple(
        ReserveDay(
            day=day,
            action="draw" if sum(volumes) > 0 else "refill" if sum(volumes) < 0 else "hold",
            volume_mmt=round(abs(sum(volumes)), MMT_DECIMALS),
            reserve_after_mmt=left,
            caverns_mmt={cavern: abs(volume) for cavern, volume in zip(ids, volumes, strict=True) if volume},
        )
        for day, (volumes, left) in enumerate(zip(moved.tolist(), after.tolist(), strict=True))
    )


def _stock_fan(levels: Floats, stock_by_level: Floats, today: int) -> Fan:
    no_deeper = levels.cumsum(axis=1)

    def quantile(share: float) -> tuple[float, ...]:
        level = np.append(np.zeros(today, int), (no_deeper < 1 - share).sum(axis=1))
        return tuple(np.abs(stock_by_level[level].round(4)).tolist())

    return Fan(p10=quantile(0.1), p50=quantile(0.5), p90=quantile(0.9))
