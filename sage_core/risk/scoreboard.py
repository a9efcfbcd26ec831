"""Each warning and each confirmed brief, scored against what followed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

from sage_core.bundle.model import Bundle
from sage_core.contracts.brief import Brief
from sage_core.contracts.days import FIRST_DAY, DayRange
from sage_core.contracts.warning import Scoreboard, ScoredBrief, ScoredWarning
from sage_core.feeds.history import history
from sage_core.knowledge.ledger import Ledger
from sage_core.lake.engine import connect
from sage_core.lake.inputs import Inputs
from sage_core.risk.episodes import ONGOING, Record, known_record
from sage_core.risk.query import select_risk
from sage_core.signals.traffic import traffic_readings

# Spot is what cargoes cost, so it stands where both series have a day.
_BRENT = "SELECT day, arg_max(close, (series, revision)) FROM closes WHERE series LIKE 'brent%' GROUP BY day"


@dataclass(frozen=True)
class Hindsight:
    """The latest word on every day."""

    bundle: Bundle
    record: Record
    flow_share: dict[str, dict[date, float]]
    brent: dict[date, float]

    def troubles(self, entity_id: str, days: DayRange) -> list[DayRange]:
        own = (each.trouble for each in self.record.episodes if each.entity_id == entity_id)
        return sorted((each for each in own if each and each.overlaps(days)), key=lambda each: each.first)

    def flows(self, entity_id: str, days: DayRange) -> dict[date, float]:
        known = self.flow_share.get(entity_id, {})
        return {day: known[day] for day in days if day in known}


def _hindsight(inputs: Inputs) -> Hindsight:
    flows: dict[str, dict[date, float]] = defaultdict(dict)
    for reading in traffic_readings(history(inputs, "portwatch"), inputs.bundle):
        flows[reading.entity_id][reading.day] = reading.flow_share
    with connect() as connection:
        connection.register("closes", history(inputs, "prices"))
        brent = dict(connection.execute(_BRENT).fetchall())
    return Hindsight(inputs.bundle, known_record(inputs), flows, brent)


def score_warning(entity_id: str, onset: date, seen: Hindsight) -> ScoredWarning:
    """The record decides where it speaks; elsewhere traffic does."""
    wait = DayRange(onset, onset + timedelta(seen.bundle.value("outcome_wait_days")))
    pending = ScoredWarning(
        entity_id=entity_id, day=onset, verdict="pending", reason="Too little is known yet."
    )

    def scored(verdict: str, reason: str, began: date | None = None) -> ScoredWarning:
        lead = (began - onset).days if began else None
        return pending.model_copy(update={"verdict": verdict, "reason": reason, "lead_days": lead})

    if troubles := seen.troubles(entity_id, wait):
        began = troubles[0].first
        reason = f"Trouble is on record from {began}."
        return scored("hit", reason, began) if (onset - began).days < len(wait) else scored("late", reason)
    if any(each == entity_id and onset in days for each, days in seen.record.watched):
        return scored("false_alarm", "The record shows no trouble then.")
    flows, restricted = seen.flows(entity_id, wait), seen.bundle.value("status_restricted_below_share")
    if low := [day for day, share in flows.items() if share < restricted]:
        return scored("hit", f"Traffic was {flows[low[0]]:.0%} of normal by {low[0]}.", low[0])
    if len(flows) == len(wait):
        return scored("false_alarm", f"Traffic held up until {wait.last}.")
    return pending


def _misses(days_scored: dict[tuple[str, date], bool], seen: Hindsight) -> Iterator[ScoredWarning]:
    """Trouble whose first weeks were all scored, and never at action."""
    wait = timedelta(seen.bundle.value("outcome_wait_days"))
    for entity_id, trouble in {
        (each.entity_id, each.trouble) for each in seen.record.episodes if each.trouble
    }:
        first_weeks = DayRange(trouble.first, min(trouble.last, trouble.first + wait))
        if all(days_scored.get((entity_id, day)) is False for day in first_weeks):
            reason = f"It stayed below action until {first_weeks.last}."
            yield ScoredWarning(entity_id=entity_id, day=trouble.first, verdict="missed", reason=reason)


def score_brief(brief: Brief, seen: Hindsight) -> ScoredBrief:
    scenario, shock, band = brief.scenario, brief.scenario.shocks[0], brief.impact.peak_brent_band_usd_bbl
    assert scenario.onset and scenario.day, "a confirmed brief is dated"
    whole = DayRange(scenario.onset, max(scenario.day, scenario.onset + timedelta(scenario.days - 1)))
    flows = seen.flows(shock.entity_id, DayRange(scenario.day, whole.last)).values()
    end = max((each.last for each in seen.troubles(shock.entity_id, whole)), default=ONGOING)
    return ScoredBrief(
        scenario_id=brief.scenario_id,
        entity_id=shock.entity_id,
        day=scenario.day,
        assumed_depth_share=shock.size if shock.kind == "close" else None,
        observed_depth_share=round(max(0.0, 1 - fmean(flows)), 3) if flows else None,
        assumed_days=scenario.days,
        observed_days=None if end == ONGOING else (end - scenario.onset).days + 1,
        brent_low_usd_bbl=round(band.p10, 2),
        brent_high_usd_bbl=round(band.p90, 2),
        observed_peak_brent_usd_bbl=max(
            (seen.brent[day] for day in whole if day in seen.brent), default=None
        ),
        complete=max(seen.brent, default=date.min) >= whole.last,
    )


def _totals(warnings: Sequence[ScoredWarning], briefs: Sequence[ScoredBrief]) -> dict[str, float | None]:
    verdicts = Counter(warning.verdict for warning in warnings)
    depth_errors = [
        abs(each.assumed_depth_share - each.observed_depth_share)
        for each in briefs
        if each.assumed_depth_share is not None and each.observed_depth_share is not None
    ]
    within = [
        each.brent_low_usd_bbl <= each.observed_peak_brent_usd_bbl <= each.brent_high_usd_bbl
        for each in briefs
        if each.complete and each.observed_peak_brent_usd_bbl is not None
    ]
    return {
        "hits": verdicts["hit"],
        "late": verdicts["late"],
        "false_alarms": verdicts["false_alarm"],
        "missed": verdicts["missed"],
        "pending": verdicts["pending"],
        "briefs": len(briefs),
        "mean_depth_error_share": round(fmean(depth_errors), 3) if depth_errors else None,
        "brent_within_band_share": round(fmean(within), 3) if within else None,
    }


def scoreboard(inputs: Inputs) -> Scoreboard:
    ever = DayRange(FIRST_DAY, ONGOING)
    with connect() as connection:
        rows = connection.execute(
            f"SELECT entity_id, day, onset FROM ({select_risk(connection, inputs.home, ever)}) "
            "WHERE basis = 'own' AND score IS NOT NULL"
        ).fetchall()
    seen, ledger = _hindsight(inputs), Ledger(inputs.home)
    raised = {(entity_id, onset) for entity_id, _, onset in rows if onset}
    warnings = [
        *(score_warning(entity_id, onset, seen) for entity_id, onset in raised),
        *_misses({(entity_id, day): onset is not None for entity_id, day, onset in rows}, seen),
    ]
    confirmed = filter(None, (ledger.brief(each.scenario_id) for each in ledger.briefs("confirmed")))
    briefs = sorted(
        (score_brief(brief, seen) for brief in confirmed), key=lambda each: (each.day, each.scenario_id)
    )
    warnings.sort(key=lambda each: (each.day, each.entity_id))
    return Scoreboard(totals=_totals(warnings, briefs), warnings=tuple(warnings), briefs=tuple(briefs))
