"""The crisis as a Markov chain: each day the shortage is over, eased, as stated or worse."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sage_core.contracts.scenario import Scenario
from sage_core.impact.flows import Flows
from sage_core.impact.parts import Floats, Ints
from sage_core.response.procurement.lanes import TOLERANCE_MBBL

OVER, EASED, STATED, WORSE = STATES = range(4)

# The chain is followed until the crisis has ended with this probability.
HORIZON_QUANTILE = 0.95
# A crisis that outlasts its stated length goes on as it stood over this share of its last days.
LAST_STRETCH_SHARE = 0.25


@dataclass(frozen=True)
class Outlook:
    """Days count from the brief's day."""

    gaps: Floats  # state by day by refinery, after cargoes and once tanks have taken their part
    transition: Floats  # day by state by the next day's state
    stated_end: int  # from when the chain is OVER if the crisis runs as stated


def outlook(unaided: Flows, aided: Flows, scenario: Scenario) -> Outlook:
    params, today, length = unaided.network.params, scenario.elapsed_days, scenario.length_days
    short_days = np.flatnonzero(unaided.national_gap_mbpd > TOLERANCE_MBBL)
    # Ships at sea delay the start of the shortage, and so its end too.
    lag, last = (int(short_days[0]), int(short_days[-1])) if len(short_days) else (0, 0)
    tail = max(last + 1 - length, 0)
    spread = 0.0 if scenario.length_known else params["length_log_sd"]
    longest = math.ceil(length * math.exp(spread * NormalDist().inv_cdf(HORIZON_QUANTILE)))
    days = max(unaided.conditions.horizon, max(lag, tail) + longest + 1)
    raw, left = (_prolonged(flows.gap_mbpd.T, lag, length, tail, days)[today:] for flows in (unaided, aided))
    swing = params["crisis_swing_share"] * raw
    gaps = np.stack([np.zeros_like(left), np.maximum(left - swing, 0), left, left + swing])
    runs = np.array([refinery.run_mbpd for refinery in unaided.network.refineries])
    cushion = np.maximum(params["tank_cushion_days"] * runs - aided.gap_mbpd[:, :today].sum(axis=1), 0)
    gaps *= left.cumsum(axis=0) >= cushion
    hazard = _hazard(np.arange(today, days + 1) - tail, length, spread, scenario.past_days)
    transition = _transition(hazard, 1 / max(params["crisis_swing_days"], 1.0))
    return Outlook(gaps, transition, length + tail - today)


def _prolonged(gap: Floats, lag: int, length: int, tail: int, days: int) -> Floats:
    """Day by refinery: the gap for as long as the crisis does not end."""
    end = lag + length
    daily = np.zeros((days, gap.shape[1]))
    daily[: len(gap)] = gap
    last_stretch = daily[end - math.ceil(length * LAST_STRETCH_SHARE) : end]
    daily[length + tail :] = last_stretch.mean(axis=0)
    return daily


def _hazard(ages: Ints, median: int, spread: float, past_days: int) -> Floats:
    """The chance of ending at each age but the last, for a lognormal length that has outlived its past."""

    def survival(age: int) -> float:
        if spread == 0:
            return float(age < median)
        return math.erfc(math.log(max(age, past_days, 1e-9) / median) / (spread * math.sqrt(2)))

    alive = np.array([survival(age) for age in ages.tolist()])
    return np.asarray(1 - np.divide(alive[1:], alive[:-1], out=np.zeros(len(ages) - 1), where=alive[:-1] > 0))


def _transition(hazard: Floats, change: float) -> Floats:
    going_on = np.zeros((len(STATES), len(STATES)))
    going_on[EASED, [EASED, STATED]] = going_on[WORSE, [WORSE, STATED]] = 1 - change, change
    going_on[STATED, [EASED, STATED, WORSE]] = change / 2, 1 - change, change / 2
    transition = (1 - hazard)[:, None, None] * going_on
    transition[:, :, OVER] = hazard[:, None]
    transition[:, OVER, OVER] = 1.0
    return transition
