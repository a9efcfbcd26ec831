"""The exact engine's answer to what the surrogate is asked."""

from collections.abc import Sequence

import numpy as np

from sage_core.contracts.scenario import Scenario
from sage_core.impact.economy import Economy
from sage_core.impact.flows import simulate_flows
from sage_core.impact.network import Network
from sage_core.impact.outcome import CENTRAL, carry_through, of_a_year
from sage_core.impact.surrogate.shocks import Figures, lengths_of


def exact_figures(network: Network, economy: Economy, scenarios: Sequence[Scenario]) -> Figures:
    return Figures.joined([_figures(network, economy, scenario) for scenario in scenarios])


def _figures(network: Network, economy: Economy, scenario: Scenario) -> Figures:
    """Barrels lost never fall with length, so three of the Monte Carlo's lengths give its three quantiles."""
    *quantiles, stated = lengths = lengths_of(network, scenario)
    flows = {length: simulate_flows(network, scenario, length=length) for length in set(lengths)}
    outcome = carry_through(flows[stated], economy, 1.0, CENTRAL)
    return Figures(
        shortfall_mbbl=np.column_stack([flows[length].gap_mbpd.sum(axis=1) for length in quantiles])[None],
        run_cut_mbbl=flows[stated].run_cut_mbpd.sum(axis=1)[None],
        brent_days=outcome.rise_usd_bbl.sum(axis=0),
        shortage_pct=-of_a_year(outcome.shortage_pct),
    )
