"""A brief as evidence: a finding for each thing that people ask of it."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from sage_core.answers.findings import Finding, Findings, found
from sage_core.answers.view import View
from sage_core.contracts.days import end_of
from sage_core.contracts.prose import barrels, counted, listed, spoken
from sage_core.knowledge.brief_rows import urgency

if TYPE_CHECKING:
    from sage_core.contracts.brief import Brief

Part = Literal["situation", "cost", "refineries", "purchases", "reserve"]
NONE_YET = "There is no confirmed brief by then; `sage backfill` makes them."
_MOST_NAMED = 4
_IMPACT = {"supply_lost_mbbl", "gap_mbpd", "gap_duration_days", "price_impact_low", "price_impact_high"}
_IMPACT |= {"peak_brent_usd_bbl", "import_bill_usd_bn", "gdp_impact_pct", "inflation_impact_pct"}


def _refineries(brief: "Brief", about: Collection[str]) -> str:
    nodes = brief.impact.node_impacts
    asked = [node for node in nodes if node.entity_id in about]
    hit = asked or [node for node in nodes[:_MOST_NAMED] if node.supply_lost_mbbl > 0]
    losses = [f"{n.name} ({barrels(n.supply_lost_mbbl)}, up to {n.peak_gap_mbpd:.2f} mb/d)" for n in hit]
    opening = "The shortfall by refinery is" if asked else "The refineries hit hardest are"
    return f"{opening} {listed(losses)}." if hit else "No refinery falls short."


def _purchases(brief: "Brief") -> str:
    from sage_core.response.report.figures import purchases

    largest = [
        f"{p.grade} from {p.supplier} ({barrels(p.volume_mbbl)} in {counted(p.cargoes, 'cargo', 'cargoes')} "
        f"at ${p.landed_cost_usd_bbl:.0f} a barrel)"
        for p in purchases(brief)[:_MOST_NAMED]
    ]
    return f"The largest purchases are {listed(largest)}." if largest else ""


def _parts(brief: "Brief", about: Collection[str]) -> Iterator[tuple[Part, str, dict[str, Any]]]:
    happened, unaided, buy, reserve, how_sure = brief.summary
    inflation = f"Inflation changes by {brief.impact.inflation_impact_pct:+.2f} percentage points."
    yield "situation", happened, {"seal": brief.seal}
    yield "cost", f"{unaided} {inflation} {how_sure}", brief.impact.model_dump(include=_IMPACT)
    yield "refineries", _refineries(brief, about), {}
    bought = brief.procurement.model_dump(include={"bought_mbbl", "unmet_mbbl", "cost_usd_bn"})
    yield "purchases", f"{buy} {_purchases(brief)}", bought
    yield "reserve", reserve, brief.reserve.model_dump(include={"drawn_mmt", "prob_above_buffer"})


def brief_findings(brief: "Brief", about: Collection[str] = ()) -> Findings:
    """`about` picks the refineries whose losses are told."""
    day, confirmed = brief.scenario.day, brief.status == "confirmed"
    label = "confirmed brief" if confirmed else f"{brief.status} what-if"
    lead = f"SAGE's {label}{f' of {spoken(day)}' if day else ''} models this scenario: {brief.title}."
    items = (
        Finding(
            id=brief.scenario_id,
            kind="brief",
            text=f"{lead} {text}".strip(),
            source=f"SAGE brief {brief.scenario_id}",
            entity_ids=tuple(shock.entity_id for shock in brief.scenario.shocks),
            available_at=end_of(day) if day and confirmed else None,
            data={"part": part, "status": brief.status, **figures},
        )
        for part, text, figures in _parts(brief, about)
    )
    return found(items, brief.caveats)


def newest_brief(view: View, causes: Collection[str] = (), by: date | None = None) -> "Brief | None":
    """The newest confirmed brief up to a day in which all of `causes` are shocked."""
    known = view.reader.briefs("confirmed", view.known_at)
    days = {each.day for each in known if each.day and each.day <= (by or date.max)}
    for day in sorted(days, reverse=True):
        briefs = [view.reader.brief(each.scenario_id) for each in known if each.day == day]
        fitting = [b for b in briefs if set(causes) <= {shock.entity_id for shock in b.scenario.shocks}]
        if fitting:
            return max(fitting, key=lambda brief: (_is_triggered_by(brief, causes), urgency(brief)))
    return None


def _is_triggered_by(brief: "Brief", causes: Collection[str]) -> bool:
    return brief.scenario.trigger is not None and brief.scenario.trigger.entity_id in causes


def brief_list(view: View) -> Findings:
    """The newest first. As of a time there are no what-ifs, which may have been made at any later time."""
    return found(
        Finding(
            id=each.scenario_id,
            kind="brief",
            text=f"{each.title}: a {each.status} brief{f' of {spoken(each.day)}' if each.day else ''}.",
            source=f"SAGE brief {each.scenario_id}",
            available_at=end_of(each.day) if each.day and each.status == "confirmed" else None,
            data={"status": each.status, "day": each.day},
        )
        for each in reversed(view.reader.briefs("confirmed" if view.known_at else None, view.known_at))
    )
