"""Daily ship counts against a seasonal normal that freezes during a disruption."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sage_core.bundle.model import Bundle
from sage_core.contracts.kernel import kernel

Series = NDArray[np.float64]

WEEK = 7
YEAR = 364  # whole weeks, so that weekdays line up


class TrafficRules(NamedTuple):
    normal_days: int
    least_days: int
    least_ships: float
    freeze_below: float
    sudden_days: int
    sudden_below: float
    halt_days: int
    halt_below: float
    season_reach: int
    season_years: int

    @classmethod
    def of(cls, bundle: Bundle, corridor_id: str) -> "TrafficRules":
        own_halt = f"traffic_halt_days_{corridor_id}"
        return cls(
            int(bundle.value("traffic_normal_days")),
            int(bundle.value("traffic_normal_min_days")),
            bundle.value("traffic_normal_min_ships"),
            bundle.value("traffic_freeze_below_share"),
            int(bundle.value("traffic_sudden_days")),
            bundle.value("traffic_sudden_below_share"),
            int(bundle.value(own_halt if own_halt in bundle.params else "traffic_halt_days")),
            bundle.value("traffic_halt_below_share"),
            int(bundle.value("traffic_season_reach_days")),
            int(bundle.value("traffic_season_years")),
        )


@kernel
def _mean(values: Series, least: int) -> float:
    total, count = 0.0, 0
    for value in values:
        if not np.isnan(value):
            total += value
            count += 1
    return total / count if count >= least else np.nan


@kernel
def _season(over_level: Series, day: int, rules: TrafficRules) -> float:
    """Traffic over its yearly level at this time of earlier years, on their ordinary days."""
    total, years = 0.0, 0
    for back in range(1, rules.season_years + 1):
        centre = day - back * YEAR
        if centre >= rules.season_reach:
            around = over_level[centre - rules.season_reach : centre + rules.season_reach + 1]
            ratio = _mean(around, WEEK)
            if not np.isnan(ratio):
                total += ratio
                years += 1
    return total / years if years else 1.0


@kernel
def against_normal(ships: Series, rules: TrafficRules) -> tuple[Series, Series]:
    """Recent ships a day, and their normal, for each day from that day and earlier ones. NaN is unknown."""
    recent, normal = np.full(len(ships), np.nan), np.full(len(ships), np.nan)
    over_level = np.full(len(ships), np.nan)
    totals = np.zeros(len(ships) + 1)  # running sums over ordinary days
    ordinary, last_disrupted = 0, -WEEK - 1
    for day in range(len(ships)):
        counted = min(ordinary, rules.normal_days)
        level = (totals[ordinary] - totals[ordinary - counted]) / max(counted, 1)
        if counted >= rules.least_days and level >= rules.least_ships and not np.isnan(ships[day]):
            normal[day] = level * _season(over_level, day, rules)
            recent[day] = _mean(ships[day - WEEK + 1 : day + 1], WEEK // 2 + 1)
            sudden = _mean(ships[day - rules.sudden_days + 1 : day + 1], rules.sudden_days)
            halt = ships[day - rules.halt_days + 1 : day + 1]
            if sudden < rules.sudden_below * normal[day]:
                recent[day] = sudden
            elif np.all(halt < rules.halt_below * normal[day]):
                recent[day] = halt.mean()
            if recent[day] < rules.freeze_below * normal[day]:
                last_disrupted = day
        # A day joins the normal a week late, once no disrupted week can contain it.
        settled = day - WEEK
        if settled >= 0 and last_disrupted < settled and not np.isnan(ships[settled]):
            totals[ordinary + 1] = totals[ordinary] + ships[settled]
            ordinary += 1
            if counted >= YEAR // 2 and level > 0:
                over_level[settled] = ships[settled] / level
    return recent, normal
