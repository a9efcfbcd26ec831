"""A quick figure for a scenario's shortfall, before its brief is solved.

The models load only when asked, since listing the sandbox uses the class alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sage_core.bundle.model import Bundle
from sage_core.contracts.home import Home
from sage_core.contracts.scenario import Scenario
from sage_core.lake.inputs import Inputs


@dataclass(frozen=True)
class FirstEstimate:
    shortfall_mbbl: float
    basis: str

    def __str__(self) -> str:
        return f"about {self.shortfall_mbbl:,.0f} million barrels short ({self.basis})"


def first_estimates(home: Home, bundle: Bundle, scenarios: Sequence[Scenario]) -> list[FirstEstimate]:
    """From the surrogate, or from the exact flow model for each scenario that the surrogate declines."""
    from sage_core.impact.surrogate.estimate import estimate

    return [
        FirstEstimate(guess.shortfall_mbbl.p50, guess.basis) if guess else exact_estimate(bundle, scenario)
        for scenario, guess in zip(scenarios, estimate(home, bundle, scenarios), strict=True)
    ]


def first_estimate(inputs: Inputs, scenario: Scenario) -> FirstEstimate:
    """Of a what-if, with its own parameters."""
    from sage_core.response.case import case_of

    bundle = case_of(inputs.bundle, scenario).bundle
    if bundle.learned:  # the surrogate has only seen ports that take the national mix
        return exact_estimate(bundle, scenario)
    return first_estimates(inputs.home, bundle, [scenario])[0]


def exact_estimate(bundle: Bundle, scenario: Scenario) -> FirstEstimate:
    from sage_core.impact.flows import simulate_flows
    from sage_core.impact.network import build_network

    flows = simulate_flows(build_network(bundle), scenario)
    return FirstEstimate(round(float(flows.national_gap_mbpd.sum()), 2), "exact flows")
