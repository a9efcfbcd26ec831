"""One run of barrels, carried through price to the economy, for one path or for many."""

import time
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from sage_core.impact.economy import Economy
from sage_core.impact.flows import Flows
from sage_core.impact.parts import Floats
from sage_core.impact.price import elasticity, tightness

YEAR_DAYS = 365
Timings = MutableMapping[str, float]


@contextmanager
def timed(timings_ms: Timings, stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    timings_ms[stage] = timings_ms.get(stage, 0.0) + 1000 * (time.perf_counter() - started)


@dataclass(frozen=True)
class Outcome:
    """Daily arrays are day by path; totals have one value a path."""

    flows: Flows
    rise_usd_bbl: Floats
    shortage_pct: Floats  # of a normal day's GDP; a loss is negative

    @property
    def supply_lost_mbbl(self) -> float:
        return float(self.flows.gap_mbpd.sum())

    @property
    def peak_rise_usd_bbl(self) -> Floats:
        return np.asarray(self.rise_usd_bbl.max(axis=0))

    @property
    def import_bill_usd_bn(self) -> Floats:
        return np.asarray(self.rise_usd_bbl.sum(axis=0) * self.flows.network.import_mbpd / 1000)

    @property
    def price_drag_pct(self) -> Floats:
        return -abs(self.flows.network.params["gdp_pct_per_usd_bbl"]) * self.rise_usd_bbl

    @property
    def output_change_pct(self) -> Floats:
        return np.maximum(self.price_drag_pct + self.shortage_pct, -100.0)

    @property
    def gdp_pct(self) -> Floats:
        return of_a_year(self.output_change_pct)

    @property
    def inflation_pct(self) -> Floats:
        so_far = self.rise_usd_bbl.cumsum(axis=0)
        so_far[YEAR_DAYS:] -= so_far[:-YEAR_DAYS].copy()
        pass_through = self.flows.network.params["inflation_pct_per_usd_bbl"]
        return np.asarray(pass_through * so_far.max(axis=0) / YEAR_DAYS)


def of_a_year(daily: Floats) -> Floats:
    """Shares of a day's GDP, added up as a share of one year's."""
    return np.asarray(daily.sum(axis=0) / YEAR_DAYS)


@dataclass(frozen=True)
class Draws:
    """For each path, how many standard deviations each uncertain parameter lies from its middle."""

    elasticity: Floats
    inventory: Floats


CENTRAL = Draws(np.zeros(1), np.zeros(1))


def inventory_days(flows: Flows, draws: Draws) -> Floats:
    params = flows.network.params
    return params["ario_inventory_days"] * np.exp(params["ario_inventory_log_sd"] * draws.inventory)


def carry_through(flows: Flows, economy: Economy, base_usd_bbl: float, draws: Draws) -> Outcome:
    log_rise = tightness(flows)[:, None] / elasticity(flows.network.params, draws.elasticity)
    shortage = -100 * economy.value_added_lost(flows, inventory_days(flows, draws))
    return Outcome(flows, base_usd_bbl * (np.exp(log_rise) - 1), shortage)
