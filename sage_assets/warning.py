"""The warning model's backtest and training, which no backfill runs, and the scoreboard, which each does."""

import dagster as dg

from sage_core.contracts.days import now
from sage_core.contracts.risk import RISK_SCORES
from sage_core.contracts.warning import Backtest, Performance, Scoreboard
from sage_core.feeds.history import MODEL_OF_FEED
from sage_core.lake.yearbooks import refresh_yearbooks
from sage_core.risk.reports import report_path, save_report
from sage_core.risk.scoreboard import scoreboard as score_outcomes
from sage_resources.platform import Sage


def _figures(performance: Performance) -> dict[str, float]:
    return {
        "targets_met": performance.targets_met,
        "mean_auc": performance.mean_auc,
        "false_alarms": len(performance.false_alarms),
    }


@dg.asset(group_name="learning", kinds={"lightgbm", "html"}, deps=["context_bundle", *MODEL_OF_FEED.values()])
def warning_backtest(sage: Sage) -> dg.MaterializeResult[None]:
    """Leave-one-crisis-out and walk-forward tests of the model, the transparent score and two rules."""
    from sage_core.response.report.backtest_page import backtest_html
    from sage_core.risk.backtest import backtest

    tested = backtest(sage.inputs)
    save_report(sage.home, tested.result, backtest_html(tested))
    return dg.MaterializeResult(
        metadata={
            "dagster/uri": str(report_path(sage.home, Backtest, "html")),
            "default_scorer": tested.result.default_scorer,
            **{
                f"{scorer}/{name}": figure
                for scorer, performance in tested.result.leave_one_out.items()
                for name, figure in _figures(performance).items()
            },
        }
    )


@dg.asset(group_name="learning", kinds={"lightgbm"}, deps=[warning_backtest])
def warning_model(sage: Sage) -> dg.MaterializeResult[None]:
    """Trains on every known episode. The result is promoted, from today on, only if it backtests better."""
    from sage_core.risk.retrain import retrain

    training = retrain(sage.inputs, now())
    save_report(sage.home, training)
    return dg.MaterializeResult(
        data_version=dg.DataVersion(training.in_force),
        metadata={
            "promoted": training.promoted,
            "reason": training.reason,
            "in_force": training.in_force,
            "candidate_card": dg.MetadataValue.json(training.candidate.model_dump(mode="json")),
            **_figures(training.candidate.performance),
        },
    )


@dg.asset(group_name="learning", kinds={"python"}, deps=["core_risk__scores", "confirmed_briefs"])
def scoreboard(sage: Sage) -> dg.MaterializeResult[None]:
    """Every warning and confirmed brief, scored against later data and the outcomes that users entered."""
    refresh_yearbooks(sage.home, RISK_SCORES)  # it reads every day's risk, and so may `sage risk`
    board = score_outcomes(sage.inputs)
    save_report(sage.home, board)
    known = {name: total for name, total in board.totals.items() if total is not None}
    return dg.MaterializeResult(metadata={"dagster/uri": str(report_path(sage.home, Scoreboard)), **known})


backtest_job = dg.define_asset_job(
    "backtest", [warning_backtest], description="Writes the backtest's report."
)
train_job = dg.define_asset_job("train", [warning_model], description="Retrains the warning model.")
