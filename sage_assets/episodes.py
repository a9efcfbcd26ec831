"""Signals, changes in risk, briefs and the bundle's entities, written up as episodes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

import dagster as dg
import pyarrow as pa

from sage_assets.catalogue import problem_check
from sage_assets.daily import ONE_RUN
from sage_assets.staging import fans_of
from sage_core.contracts.knowledge import Knowledge
from sage_core.contracts.prose import counted
from sage_core.contracts.signal import TriagedSignal
from sage_core.knowledge.language.scribe import Scribe
from sage_core.knowledge.synthesis.entities import record_entity_episodes
from sage_core.knowledge.synthesis.extraction import propose_edges
from sage_core.knowledge.synthesis.signals import signal_episodes
from sage_core.response.passages import brief_episodes
from sage_core.risk.passages import RiskHistory
from sage_core.signals.tables import from_rows
from sage_resources.partitions import DAILY, add_daily_metadata, days_in
from sage_resources.platform import Sage


def _usage(scribes: Sequence[Scribe]) -> dict[str, int]:
    return {f"{each.role}_{name}": count for each in scribes for name, count in each.usage.items() if count}


def _shortfalls(scribes: Sequence[Scribe]) -> list[str]:
    return [
        f"{counted(each.usage['without_reply'], 'text')} went without the model to {each.role}, "
        f"until these days are run again: {each.notice}"
        for each in scribes
        if each.notice
    ]


@dg.asset(
    group_name="ledger",
    kinds={"sqlite"},
    deps=["ledger_evidence", "confirmed_briefs"],
    check_specs=[
        dg.AssetCheckSpec(
            "model_replied", asset="ledger_episodes", description="No model was down or out of budget."
        )
    ],
    partitions_def=DAILY,
    backfill_policy=ONE_RUN,
)
def ledger_episodes(
    context: dg.AssetExecutionContext,
    sage: Sage,
    core_signals__triaged: pa.Table,
    core_risk__scores: pa.Table,
) -> Iterator[dg.MaterializeResult[None]]:
    """Short, dated passages, each signal reconciled with what was known before it. Only these are indexed."""
    inputs, ledger, days = sage.inputs, sage.ledger, days_in(context.partition_key_range)
    risk = RiskHistory(inputs.bundle, fans_of(context, inputs).by_day)
    signals = from_rows(core_signals__triaged, TriagedSignal)
    scribes = writer, reader = [Scribe(inputs.home, role, sage.offline) for role in ("synthesise", "extract")]
    episodes = signal_episodes(inputs, days, signals, risk.standing, writer)
    episodes += risk.episodes(core_risk__scores)
    confirmed = (each.scenario_id for each in ledger.briefs("confirmed") if each.day and each.day in days)
    for brief in filter(None, map(ledger.brief, confirmed)):
        episodes += brief_episodes(brief)
    ledger.record("episodes", days, Knowledge(episodes=episodes))
    record_entity_episodes(ledger, inputs.bundle, writer)
    propose_edges(inputs, signals, reader)
    per_day = Counter(episode.available_at.date() for episode in episodes)
    described: dict[date, dict[str, int]] = {
        day: {"dagster/partition_row_count": per_day[day]} for day in days
    }
    described[days.last] |= _usage(scribes)  # the whole run's, so on one day only
    add_daily_metadata(context, described)
    yield dg.MaterializeResult(
        check_results=[problem_check("model_replied", _shortfalls(scribes), warn=True)]
    )
