"""One builder behind the UI, the command line and the tests. It opens no socket and loads no model."""

import dagster as dg
from dagster._core.definitions.unresolved_asset_job_definition import UnresolvedAssetJobDefinition

from sage_assets import (
    briefs,
    episodes,
    knowledge,
    proposals,
    risk,
    sandbox,
    search,
    signals,
    staging,
    surrogate,
    tables,
    warning,
)
from sage_assets.feeds import RAW_ASSETS
from sage_assets.retention import retention_job, retention_schedule
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.links import twin_url
from sage_core.feeds.catalog import all_feeds
from sage_resources.lake_io import LakeIOManager
from sage_resources.neo4j import Neo4j
from sage_resources.partitions import STATUS_TAG
from sage_resources.platform import Sage
from sage_sensors.feeds import feed_sensor
from sage_sensors.refresh import keep_current_sensor
from sage_sensors.sandbox import sandbox_sensor
from sage_sensors.staging import staging_sensor

DAILY_ASSETS = [
    knowledge.context_bundle,
    *RAW_ASSETS,
    *tables.SQL_ASSETS,
    tables.ais_activity,
    tables.news_coverage,
    signals.detected,
    signals.triaged,
    signals.sanction_proposals,
    knowledge.ledger_evidence,
    proposals.ledger_proposals,
    risk.scores,
    knowledge.ledger_risk_states,
    briefs.confirmed_briefs,
    briefs.crossing_announcements,
    staging.futures,
    warning.scoreboard,
    episodes.ledger_episodes,
    search.ledger_documents,
    search.search_index,
    knowledge.neo4j_graph,
    knowledge.wiki_vault,
]

DAILY_JOB = "daily"
_TWIN_LINK = f"[Open the twin]({twin_url()})"
poll_job = dg.define_asset_job("poll", RAW_ASSETS, description="Asks one publisher for what is new.")
what_if_job = dg.define_asset_job(
    "what_if",
    [sandbox.sandbox_request],
    description="Fill in the form to start a sandbox run.",
    config=dg.RunConfig(ops={"sandbox_request": sandbox.WhatIf(close=["hormuz=1"], days=30)}),
    tags={STATUS_TAG: sandbox.SPECULATIVE},
)
sandbox_job = dg.define_asset_job(
    "sandbox",
    [sandbox.sandbox_chain],
    description=f"Solves one what-if or staged future. {_TWIN_LINK}",
    tags={STATUS_TAG: sandbox.SPECULATIVE},
)


def _daily_job(sage: Sage) -> UnresolvedAssetJobDefinition:
    windows = load_bundle(sage.bundle_name).windows.values()
    crises = "".join(f"\n- `{window.name}`: {window.days}" for window in windows)
    about = f"Feeds to briefs for a range of days, in one run. {_TWIN_LINK}\n\nNamed crises:\n{crises}"
    return dg.define_asset_job(DAILY_JOB, DAILY_ASSETS, description=about)


def build_definitions(sage: Sage, neo4j: Neo4j | None = None) -> dg.Definitions:
    return dg.Definitions(
        assets=dg.with_source_code_references(
            [
                *DAILY_ASSETS,
                warning.warning_backtest,
                warning.warning_model,
                surrogate.surrogate_model,
                surrogate.stress_report,
                sandbox.sandbox_request,
                sandbox.sandbox_chain,
            ]
        ),
        jobs=[
            _daily_job(sage),
            poll_job,
            what_if_job,
            sandbox_job,
            warning.backtest_job,
            warning.train_job,
            surrogate.train_job,
            surrogate.stress_job,
            retention_job,
        ],
        schedules=[retention_schedule],
        sensors=[
            *(feed_sensor(feed, poll_job.name) for feed in all_feeds() if feed.stale_after),
            keep_current_sensor(DAILY_JOB),
            sandbox_sensor(sandbox.sandbox_request.key, sandbox_job.name),
            staging_sensor(sandbox_job.name, DAILY_JOB),
        ],
        resources={
            "sage": sage,
            "lake": LakeIOManager(sage=sage),
            "neo4j": neo4j or Neo4j.from_environment(),
        },
        executor=dg.in_process_executor,
    )
