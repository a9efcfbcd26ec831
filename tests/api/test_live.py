"""What-ifs in the worker, pushes of others' writes, and the life of the server's process."""

import os
import signal
import threading
from contextlib import suppress

import httpx
import psutil
import pytest
from dagster import AssetKey

from sage_app.api.sandbox_runs import MAX_UNFINISHED
from sage_app.api.worker import Worker
from sage_core.contracts.days import parse_day
from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.risk import RISK_SCORES
from sage_core.knowledge.ledger import Ledger
from sage_resources.instance import open_instance
from tests.api.served import Served, heard
from tests.command import Command
from tests.daemon import SAGE, free_ports, survivors
from tests.waiting import eventually

FORM = {"close": ["hormuz=0.6"], "days": 20, "as_of": "2025-09-20"}


def test_a_what_if_is_a_dagster_run_and_ctrl_c_leaves_no_child(own_home, tmp_path):
    (port,), log = free_ports(1), (tmp_path / "log").open("w+")
    command, env = [SAGE, "up", "--no-dagster", "--port", str(port)], {"SAGE_HOME": str(own_home.root)}
    server = psutil.Popen(command, env=os.environ | env, stderr=log, start_new_session=True)
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/", timeout=240, trust_env=False)

    def ask(path, until):
        assert server.poll() is None, (tmp_path / "log").read_text()
        with suppress(httpx.ConnectError):
            return reply if until(reply := api.get(path).json()) else None

    try:
        health = eventually(lambda: ask("health", lambda health: health["pipeline"]))
        run = api.post("sandbox", json=FORM).json()
        done = eventually(
            lambda: ask(f"sandbox/{run['run_id']}", lambda run: run["state"] in ("done", "failed"))
        )
        brief = api.get(f"briefs/{done['scenario_id']}").json()
        quick = api.post("estimate", json=FORM).json()
        declined = api.post("estimate", json=FORM | {"days": 700}).json()
        children = server.children(recursive=True)
    finally:
        os.killpg(server.pid, signal.SIGINT)
        code = server.wait(120)
        api.close()
        log.close()
    assert (code, len(children) >= 2, survivors(children)) == (0, True, [])
    assert "Traceback" not in (tmp_path / "log").read_text()

    status = Command(own_home.root)("status")
    assert [feed["state"] for feed in health["pipeline"]["feeds"]] == [
        feed["state"] for feed in status["feeds"]
    ]
    assert (health["pipeline"]["last_daily_run"]["status"], health["faults"]) == ("SUCCESS", [])
    assert (brief["status"], brief["synthetic"]) == ("counterfactual", True)
    assert quick["shortfall_mbbl"] == pytest.approx(brief["impact"]["supply_lost_band_mbbl"]["p50"], rel=0.15)
    assert (quick["declined"], declined["estimate"], declined["basis"]) == (None, None, "exact flows")
    assert "365 days" in declined["declined"]
    with open_instance(own_home) as instance:
        assert instance.get_run_by_id(run["run_id"]).is_success
        made = instance.fetch_materializations(AssetKey("decision_brief"), 1).records[0]
    assert made.run_id == run["run_id"]
    assert (
        made.asset_materialization.metadata["twin"].url
        == f"http://127.0.0.1:{port}/?brief={done['scenario_id']}"
    )


def test_launches_are_checked_and_limited_and_a_failure_is_told(home, monkeypatch):
    may_end = threading.Event()

    def slow_failure(*_):
        may_end.wait(240)
        raise SageError("the solver gave up")

    monkeypatch.setattr(Worker, "call", slow_failure)
    with Served(home, dagster_url="http://dagster.test") as api, api.socket() as live:
        try:
            assert "unknown corridor" in api.http.post("sandbox", json={"close": ["x"]}).json()["detail"]
            runs = [api.post("sandbox", **FORM) for _ in range(MAX_UNFINISHED)]
            assert api.http.post("sandbox", json=FORM).status_code == 429
            assert api("briefs")["total"] == 0
        finally:
            may_end.set()
        assert runs[0]["dagster_url"] == f"http://dagster.test/runs/{runs[0]['run_id']}"
        while (run := heard(live, "run")["run"])["state"] != "failed":
            pass
        assert api(f"sandbox/{run['run_id']}")["error"] == "the solver gave up"
        assert api.post("sandbox", **FORM)["state"] == "queued"


def test_a_worker_passes_on_a_mistake_and_comes_back_after_it_dies():
    worker = Worker()
    try:
        first = worker.call(os.getpid)
        with pytest.raises(BadInput, match="is not a day"):
            worker.call(parse_day, "soon")
        assert worker.call(os.getpid) == first
        with pytest.raises(SageError, match="ended before it finished"):
            worker.call(os._exit, 1)
        second = worker.call(os.getpid)
    finally:
        worker.stop()
    assert first != second
    assert not psutil.pid_exists(second)


def test_days_and_briefs_that_others_write_are_pushed_and_served(own_home, api):
    rows = api("risk", entity="hormuz", **{"from": "2019-01-01"})["items"]
    calm, newest = next(row for row in reversed(rows) if row["band"] == "calm"), rows[-1]
    later = [path for path in (own_home.lake / RISK_SCORES.name).glob("*.parquet") if path.stem > calm["day"]]
    for path in later:
        path.rename(path.with_suffix(".later"))
    with Served(own_home) as served, served.socket() as live:
        heard(live, "hello")
        assert served("risk", entity="hormuz")["items"] == [calm]
        for path in later:
            path.with_suffix(".later").rename(path)
        brief = api.backend.reader.brief().model_copy(update={"scenario_id": "new", "status": "speculative"})
        Ledger(own_home).save_speculative(brief)
        served.backend.catch_up()

        pushed = heard(live, "risk")
        assert (pushed["first"], pushed["last"]) == (min(later).stem, newest["day"])
        change = next(each for each in pushed["changes"] if each["entity_id"] == "corridor_hormuz")
        assert (change["previous_band"], change["band"]) == ("calm", newest["band"])
        assert heard(live, "brief")["brief"]["scenario_id"] == "new"
        assert served("risk", entity="hormuz", **{"from": "2019-01-01"})["items"] == rows

        max(later).unlink()
        served.backend.catch_up()
        assert served("risk", entity="hormuz")["items"] == [rows[-2]]
