"""How a brief is stored, and what a confirmed one adds to the graph."""

import json
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from sage_core.contracts.days import end_of, from_micros, start_of
from sage_core.contracts.knowledge import OWN_WORK, BriefSummary, Claim, Entity, Knowledge
from sage_core.knowledge.rows import Stored, Values, micros

if TYPE_CHECKING:
    from sage_core.contracts.brief import Brief


def brief_row(brief: "Brief") -> Values:
    """Timings are kept apart from the body, so that a rerun's brief is the same row."""
    day = brief.scenario.day
    return {
        **{name: getattr(brief, name) for name in ("scenario_id", "status", "title", "seal")},
        "timings_ms": json.dumps(brief.timings_ms),
        "body": brief.model_dump_json(exclude={"timings_ms"}),
        "available_at": micros(end_of(day)) if day else None,
    }


def brief_of(row: Stored) -> "Brief":
    from sage_core.contracts.brief import Brief  # building its models would slow every other query

    return Brief.model_validate(json.loads(row["body"]) | {"timings_ms": json.loads(row["timings_ms"])})


def summary_of(row: Stored) -> BriefSummary:
    day = None if row["available_at"] is None else from_micros(row["available_at"]).date()
    return BriefSummary(row["scenario_id"], row["status"], day, row["title"], row["seal"])


def urgency(brief: "Brief") -> tuple[float, float, str]:
    """Of one day's briefs, the one with the most of this is the newest."""
    trigger = brief.scenario.trigger
    return trigger.score if trigger else 0.0, brief.impact.supply_lost_mbbl, brief.scenario_id


def scenario_knowledge(
    briefs: Iterable["Brief"], score_file: Callable[[str, datetime], str | None]
) -> Knowledge:
    """`score_file` gives the hash of the raw file behind an entity's score at a time."""
    knowledge = Knowledge()
    for brief in briefs:
        scenario, scenario_id = brief.scenario, brief.scenario_id
        if brief.status != "confirmed" or not (scenario.onset and scenario.day):
            raise ValueError(f"{scenario_id} is not a confirmed, dated brief")
        known = end_of(scenario.day)
        knowledge.entities.append(
            Entity(
                entity_id=scenario_id,
                type="Scenario",
                name=brief.title,
                attributes={"onset": scenario.onset, "days": scenario.days, "seal": brief.seal},
                available_at=known,
                source=scenario_id,
            )
        )
        knowledge.claims += [
            Claim(
                subject=shock.entity_id,
                relation="AFFECTS_SCENARIO",
                object=scenario_id,
                variant=shock.kind,
                attributes={"brief_day": known.date(), "kind": shock.kind, "size": shock.size},
                valid_at=start_of(scenario.onset),
                available_at=known,
                source=scenario_id,
                level="INFERENCE",
                source_tier=OWN_WORK,
                evidence=scenario.trigger and scenario.trigger.evidence,
                raw_sha256=score_file(shock.entity_id, known),
            )
            for shock in scenario.shocks
        ]
    return knowledge
