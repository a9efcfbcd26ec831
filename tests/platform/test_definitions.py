"""The asset graph as the UI shows it."""

from pathlib import Path

import dagster as dg
import pytest
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

from sage_assets.build import build_definitions
from sage_core.contracts.home import Home
from sage_resources.event_log import BatchedEventLog
from sage_resources.instance import open_instance
from sage_resources.partitions import SCENARIOS
from sage_resources.platform import Sage
from tests import series
from tests.command import Command
from tests.series import day

SNAPSHOT = Path(__file__).with_name("asset_graph.txt")


@pytest.fixture(scope="module")
def defs(tmp_path_factory):
    home = tmp_path_factory.mktemp("definitions") / "home"
    built = build_definitions(Sage(home_folder=str(home)))
    dg.Definitions.validate_loadable(built)
    assert not home.exists()
    return built


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    sage = series.import_closure(Command(folder / "home"), folder)
    confirmed = sage.backfill(day(-2), day(1))["briefs"]
    speculative = sage("sandbox", "--close", "suez", "--days", 6)["scenario_id"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAGSTER_HOME", "")
        with open_instance(Home.open(sage.home)) as instance:
            yield instance, confirmed[0], speculative


def materialisations(instance, asset):
    records = instance.fetch_materializations(dg.AssetKey(asset), 100).records
    return {record.partition_key: record.asset_materialization for record in records}


def test_the_graph_is_the_one_reviewed(defs):
    lines = sorted(
        f"{spec.group_name}/{spec.key.to_user_string()} <- "
        + ", ".join(sorted(dep.asset_key.to_user_string() for dep in spec.deps))
        for spec in defs.resolve_all_asset_specs()
    )
    assert [line.strip() for line in lines] == SNAPSHOT.read_text().splitlines()


def test_every_asset_is_described_and_built_here(defs):
    graph = defs.resolve_asset_graph()
    assert graph.materializable_asset_keys == graph.get_all_asset_keys()
    assert all(spec.description and spec.kinds for spec in defs.resolve_all_asset_specs())


def test_column_lineage_is_read_from_the_sql(defs):
    spec = next(s for s in defs.resolve_all_asset_specs() if s.key == dg.AssetKey("core_prices__closes"))
    lineage = spec.metadata["dagster/column_lineage"].deps_by_column
    assert lineage["close"] == [dg.TableColumnDep(dg.AssetKey("raw_prices__closes"), "close")]
    assert {"available_at", "published_at"} <= {dep.column_name for dep in lineage["available_at"]}


def test_each_day_of_a_range_has_its_own_numbers(history):
    days = materialisations(history[0], "core_risk__scores")
    scores = [days[str(day(offset))].metadata["corridor_malacca"].value for offset in (-1, 0)]
    assert len(days) == 4
    assert scores[0] < 0.25 < 0.7 <= scores[1]
    assert days[str(day(0))].metadata["dagster/partition_row_count"].value > 0


def test_briefs_are_tagged_scenario_partitions(history):
    instance, confirmed, speculative = history
    assert {confirmed, speculative} <= set(instance.get_dynamic_partitions(SCENARIOS.name))
    briefs = materialisations(instance, "decision_brief")
    for scenario_id, status in ((confirmed, "confirmed"), (speculative, "speculative")):
        tags = {"sage/status": status, "sage/scenario_id": scenario_id}
        assert tags.items() <= briefs[scenario_id].tags.items()
    (run,) = instance.get_runs(dg.RunsFilter(tags=tags))
    assert run.tags["dagster/partition"] == speculative


def test_the_graph_asset_says_why_it_skipped(history):
    (record,) = history[0].fetch_observations(dg.AssetKey("neo4j_graph"), 5).records
    assert "NEO4J_URI" in record.asset_observation.metadata["skipped"].value


def test_the_batched_log_stores_what_the_stock_log_does(history, tmp_path):
    instance = history[0]
    (run,) = instance.get_runs(dg.RunsFilter(job_name="daily"))
    events = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION)
    stock = ConsolidatedSqliteEventLogStorage(str(tmp_path / "stock"))
    ours = BatchedEventLog(str(tmp_path / "ours"))
    stock.store_event_batch(events)
    ours.store_event_batch(events)

    def contents(log):
        assets = sorted(log.get_asset_records(), key=lambda record: record.asset_entry.asset_key)
        key = dg.AssetKey("core_risk__scores")
        return (
            log.get_records_for_run(run.run_id).records,
            [record.asset_entry.last_materialization_record for record in assets],
            log.get_materialized_partitions(key),
            sorted(map(str, log.get_event_tags_for_asset(key))),
        )

    assert contents(ours) == contents(stock)
    assert all(contents(ours))


def test_planned_days_are_stored_as_the_stock_log_would(history):
    instance = history[0]
    (run,) = instance.get_runs(dg.RunsFilter(job_name="daily"))
    planned = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED)
    with dg.DagsterInstance.ephemeral() as stock:
        job = build_definitions(Sage.from_environment()).resolve_job_def("daily")
        again = stock.create_run_for_job(job, tags=run.tags)
        expected = stock.all_logs(again.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED)
    assert [each.dagster_event for each in planned] == [each.dagster_event for each in expected]
    assert len({each.dagster_event.partition for each in planned}) > 2
