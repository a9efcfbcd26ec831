"""The stress report as a page with heat maps, and as JSON beside it."""

from pathlib import Path

from sage_core.contracts.home import Home, write_text
from sage_core.contracts.ids import stable_id
from sage_core.contracts.stress import StressReport
from sage_core.response.report.charts import Bar, bar_chart
from sage_core.response.report.page import template

_MOST_BARS = 12


def stress_html(report: StressReport) -> str:
    bars = [Bar(each.name, [("nothing", 0, each.median_day)]) for each in report.refineries[:_MOST_BARS]]
    return template("stress.html").render(
        report=report, refineries=bar_chart("First run cut", "median day from the onset", {}, bars)
    )


def publish_stress(home: Home, report: StressReport) -> Path:
    """The page's path. It is named for its content, and no live state is touched."""
    page = home.root / "stress" / f"{stable_id('stress', report.model_dump(mode='json'))}.html"
    write_text(page.with_suffix(".json"), report.model_dump_json())
    write_text(page, stress_html(report))
    return page


def published_stress(page: Path) -> StressReport:
    return StressReport.model_validate_json(page.with_suffix(".json").read_bytes())
