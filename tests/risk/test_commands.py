from pathlib import Path

from tests.command import Command
from tests.manual import printed
from tests.risk.world import MALACCA, day, three_crises


def test_backtest_train_backfill_and_outcome_from_the_command_line(tmp_path, bundle):
    sage = Command(three_crises(tmp_path / "home", bundle).home.root, SAGE_OFFLINE="1")
    shipped = sage("model")["model_id"]
    tested = sage("backtest")
    assert set(tested["leave_one_out"]) == {"model", "transparent", "news_rule", "traffic_rule"}
    assert "<svg" in Path(tested["report"]).read_text()
    trained = sage(*printed("sage train"))
    assert (trained["promoted"], trained["in_force"]) == (False, shipped)

    crossings = sage.backfill(day(142), day(143))["crossings"]
    assert {row["entity_id"] for row in crossings} == {MALACCA}
    assert sage.risk("national", day(143), day(143))[0]["basis"] == "cascade"
    statuses = {row["entity_id"]: row["status"] for row in sage("corridors", "--day", day(142))}
    assert (statuses[MALACCA], statuses["corridor_suez"]) == ("open", "unknown")
    assert [(each["verdict"], each["lead_days"]) for each in sage("scoreboard")["warnings"]] == [("hit", 7)]
    sage("outcome", "malacca", "--from", day(140), "--to", day(180), "--quiet")
    assert sage("scoreboard")["totals"]["false_alarms"] == 1
    assert sage("verify")["ok"]


def test_an_empty_home_gets_one_line_and_exit_2(home):
    sage, span = Command(home.root), ("--from", "2020-01-01", "--to", "2020-01-02")
    for arguments in (
        ["backtest"],
        ["scoreboard"],
        ["outcome", "suez", *span],
        ["outcome", "kochi", *span, "--quiet"],
    ):
        outcome = sage.run(*arguments)
        assert (outcome.code, outcome.err.count("\n")) == (2, 1), arguments
    assert not home.archive.exists()
