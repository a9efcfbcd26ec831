"""What the workers run. Each imports what it needs, so that the server starts quickly."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from sage_core.contracts.brief import Brief
from sage_core.contracts.days import FIRST_DAY, DayRange, now
from sage_core.contracts.home import Home
from sage_core.contracts.proposal import Why
from sage_core.lake.inputs import Inputs
from sage_core.reads.pipeline import Pipeline, PipelineRun
from sage_core.response.form import Form

if TYPE_CHECKING:
    import dagster as dg


@dataclass(frozen=True)
class Survey:
    pipeline: Pipeline
    brent_usd_bbl: dict[date, float | None]


def warm_up(home: Home) -> None:
    """Load all that a what-if needs, by solving one that is not kept."""
    from sage_app import launch  # noqa: F401
    from sage_core.response.chain import solve
    from sage_core.response.report.page import brief_html
    from sage_core.response.whatif import build_scenario
    from sage_core.risk import replay  # noqa: F401
    from sage_resources.platform import Sage

    bundle = Sage.from_environment(home).inputs.bundle
    if corridors := bundle.nodes("Corridor"):
        brief_html(
            solve(bundle, build_scenario(bundle, close=[corridors[0].entity_id], days=7), "speculative")
        )


def what_if(home: Home, form: Form, run_id: str) -> Brief:
    from sage_app.launch import run_what_if
    from sage_resources.platform import Sage

    return run_what_if(Sage.from_environment(home), form, run_id)


def trace(home: Home, name: str, known_at: datetime | None) -> Why:
    from sage_core.reads.why import why
    from sage_resources.platform import Sage

    return why(Sage.from_environment(home).inputs, name, known_at)


@lru_cache(maxsize=1)
def _instance(home: Home) -> "dg.DagsterInstance":
    from sage_resources.instance import open_instance

    return open_instance(home)


def _run(record: "dg.RunRecord") -> PipelineRun:
    run = record.dagster_run
    updated_at = record.update_timestamp.astimezone(UTC)
    return PipelineRun(run_id=run.run_id, job=run.job_name, status=run.status.value, updated_at=updated_at)


@lru_cache(maxsize=1)
def _brent_usd_bbl(inputs: Inputs, today: date, _price_vintages: int) -> dict[date, float | None]:
    from sage_core.feeds.history import history
    from sage_core.signals.prices import price_stress

    prices = price_stress(history(inputs, "prices"), inputs.bundle, DayRange(FIRST_DAY, today))
    return {each.day: each.brent_usd_bbl for each in prices}


def survey(home: Home) -> Survey:
    import dagster as dg

    from sage_assets.build import DAILY_JOB
    from sage_core.feeds.catalog import all_feeds
    from sage_core.risk.staleness import as_ranges, materialised_versions, stale_days
    from sage_core.signals.health import feed_health
    from sage_resources.platform import Sage
    from sage_resources.runs import fail_dead_runs, unfinished_runs

    inputs, instance = Sage.from_environment(home).inputs, _instance(home)
    fail_dead_runs(instance)
    daily = instance.get_run_records(dg.RunsFilter(job_name=DAILY_JOB), limit=1)
    pipeline = Pipeline(
        feeds=[feed_health(inputs, feed) for feed in all_feeds()],
        materialised=as_ranges(materialised_versions(home)),
        stale=as_ranges(stale_days(inputs)),
        running=len(unfinished_runs(instance)),
        last_daily_run=_run(daily[0]) if daily else None,
        checked_at=now(),
    )
    return Survey(pipeline, _brent_usd_bbl(inputs, now().date(), len(inputs.archive.listed("prices"))))
