"""A what-if's first figures, quickly enough to follow a slider."""

from collections.abc import Mapping
from datetime import date

from pydantic import Field

from sage_core.contracts.estimate import Estimate
from sage_core.contracts.frozen import Frozen
from sage_core.impact.learned import learned_on
from sage_core.lake.inputs import Inputs
from sage_core.response.first_estimate import exact_estimate
from sage_core.response.form import Form, stated_scenario


class QuickEstimate(Frozen):
    shortfall_mbbl: float = Field(description="If nothing is done.")
    basis: str = Field(description="`surrogate estimate`, or `exact flows` where the surrogate declines.")
    estimate: Estimate | None
    declined: str | None = Field(description="Why the surrogate gives no estimate.")


def quick_estimate(inputs: Inputs, form: Form, brent_usd_bbl: Mapping[date, float | None]) -> QuickEstimate:
    """Risk does not move an estimate, so it is not replayed."""
    from sage_core.impact.surrogate.estimate import estimate, objection
    from sage_core.response.case import case_of

    stated = stated_scenario(inputs.bundle, form)
    assert stated.onset is not None
    brent = stated.known.brent_usd_bbl or brent_usd_bbl.get(stated.onset)
    known = stated.known.model_copy(
        update={"brent_usd_bbl": brent, "learned": learned_on(inputs, stated.onset)}
    )
    scenario = stated.model_copy(update={"known": known})
    bundle = case_of(inputs.bundle, scenario).bundle
    if not bundle.learned and (guess := estimate(inputs.home, bundle, [scenario])[0]):
        return QuickEstimate(
            shortfall_mbbl=guess.shortfall_mbbl.p50, basis=guess.basis, estimate=guess, declined=None
        )
    reason = objection(inputs.home, bundle, scenario) or "it was not trained on the shares approved since"
    return QuickEstimate(**vars(exact_estimate(bundle, scenario)), estimate=None, declined=reason)
