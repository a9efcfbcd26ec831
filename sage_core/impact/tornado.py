"""Which assumptions matter: each is moved in turn, with the rest as stated and nothing done."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from sage_core.bundle.model import Bundle
from sage_core.contracts.impact import TornadoBar
from sage_core.contracts.scenario import Scenario
from sage_core.impact.economy import read_economy
from sage_core.impact.flows import Flows, simulate_flows
from sage_core.impact.montecarlo import length_at
from sage_core.impact.network import Network
from sage_core.impact.outcome import CENTRAL, Draws, carry_through, inventory_days
from sage_core.impact.price import base_brent, elasticity

_QUANTILES = (0.1, 0.9)
_PRICE_PARAMS = (
    ("World stock release", "mb/d", "world_release_mbpd"),
    ("GDP per dollar of Brent", "%", "gdp_pct_per_usd_bbl"),
)


@dataclass(frozen=True)
class _Case:
    value: float
    flows: Flows
    draws: Draws = CENTRAL


def tornado(bundle: Bundle, network: Network, scenario: Scenario) -> tuple[TornadoBar, ...]:
    """The widest swing in GDP first."""
    stated, economy = simulate_flows(network, scenario), read_economy(bundle)
    base = base_brent(stated, scenario)
    bars = []
    for name, unit, (low, high) in _cases(stated, scenario):
        ends = [carry_through(case.flows, economy, base, case.draws) for case in (low, high)]
        figures = [(end.gdp_pct[0], end.peak_rise_usd_bbl[0], end.supply_lost_mbbl) for end in ends]
        gdp, price, lost = (np.array(figures).T.round(6) + 0.0).tolist()
        bars.append(
            TornadoBar(
                name=name,
                unit=unit,
                low=round(low.value, 4),
                high=round(high.value, 4),
                gdp_impact_pct=gdp,
                peak_price_rise_usd_bbl=price,
                supply_lost_mbbl=lost,
            )
        )
    return tuple(sorted(bars, key=lambda bar: -abs(bar.gdp_impact_pct[1] - bar.gdp_impact_pct[0])))


def _cases(stated: Flows, scenario: Scenario) -> Iterator[tuple[str, str, list[_Case]]]:
    """Drawn parameters go to their P10 and P90; the others move by a fixed share."""
    network, params = stated.network, stated.network.params
    lengths = [length_at(network, scenario, quantile) for quantile in _QUANTILES]
    runs = [_Case(length, simulate_flows(network, scenario, length=length)) for length in lengths]
    yield "Length of the disruption", "days", runs

    tails = [np.array([NormalDist().inv_cdf(quantile)]) for quantile in _QUANTILES]
    elastic = [_Case(elasticity(params, z)[0], stated, replace(CENTRAL, elasticity=z)) for z in tails]
    yield "Price elasticity of supply and demand", "", elastic
    stocked = [replace(CENTRAL, inventory=z) for z in tails]
    yield "Firms' stocks of inputs", "days", [_Case(inventory_days(stated, d)[0], stated, d) for d in stocked]

    scales = (1 - params["tornado_swing_share"], 1 + params["tornado_swing_share"])
    tanks = [_with_tanks(network, scale) for scale in scales]
    yield "Refiners' crude stocks", "mbbl", [_Case(mbbl, simulate_flows(n, scenario)) for mbbl, n in tanks]
    pipes = [_with_pipelines(network, scale) for scale in scales]
    yield "Spare bypass capacity", "mb/d", [_Case(mbpd, simulate_flows(n, scenario)) for mbpd, n in pipes]
    # These move no barrel.
    for title, unit, name in _PRICE_PARAMS:
        variants = [_with_param(network, name, scale) for scale in scales]
        yield title, unit, [_Case(each.params[name], replace(stated, network=each)) for each in variants]


# The variants are kept, since what is derived from a network is cached by its identity.
@lru_cache(maxsize=4)
def _with_tanks(network: Network, scale: float) -> tuple[float, Network]:
    scaled = tuple(replace(each, stock_mbbl=each.stock_mbbl * scale) for each in network.refineries)
    return sum(refinery.stock_mbbl for refinery in scaled), replace(network, refineries=scaled)


@lru_cache(maxsize=4)
def _with_pipelines(network: Network, scale: float) -> tuple[float, Network]:
    scaled = tuple(replace(each, spare_mbpd=each.spare_mbpd * scale) for each in network.pipelines)
    return sum(pipeline.spare_mbpd for pipeline in scaled), replace(network, pipelines=scaled)


@lru_cache(maxsize=8)
def _with_param(network: Network, name: str, scale: float) -> Network:
    return replace(network, params={**network.params, name: network.params[name] * scale})
