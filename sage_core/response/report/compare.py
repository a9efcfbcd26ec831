"""Several briefs side by side."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sage_core.contracts.brief import Brief
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home, write_text
from sage_core.contracts.ids import digest
from sage_core.contracts.impact import Impact
from sage_core.response.report.charts import Bar, BarChart, LineChart, Series, bar_chart, line_chart
from sage_core.response.report.figures import comparison
from sage_core.response.report.page import NOTHING, PLAN, template

# The page has a colour for each.
_LETTERS = "ABCDE"

_DAILY: dict[tuple[str, str], Callable[[Brief], list[float]]] = {
    ("Crude that fails to arrive, if nothing is done", "mb/d"): lambda brief: [
        day.gap_mbpd for day in brief.impact.feedstock_gap_timeline
    ],
    ("Crude that fails to arrive, with the plan", "mb/d"): lambda brief: [
        day.gap_mbpd for day in brief.mitigated.feedstock_gap_timeline
    ],
    ("Brent", "$/bbl"): lambda brief: [day.brent_usd_bbl for day in brief.impact.feedstock_gap_timeline],
    ("Stock in the reserve", "million tonnes"): lambda brief: [
        *[brief.reserve.start_mmt] * max(brief.scenario.elapsed_days, not brief.reserve.daily_plan),
        *(day.reserve_after_mmt for day in brief.reserve.daily_plan),
    ],
}


def lettered(briefs: Sequence[Brief]) -> dict[str, Brief]:
    if not 2 <= len(briefs) <= len(_LETTERS):
        raise BadInput(f"compare takes 2 to {len(_LETTERS)} briefs, not {len(briefs)}")
    if len({brief.scenario_id for brief in briefs}) < len(briefs):
        raise BadInput("compare was given the same brief twice")
    return dict(zip(_LETTERS, briefs, strict=False))


def _figures(brief: Brief) -> dict[str, dict[str, str]]:
    rows, bought = comparison(brief), brief.procurement
    return {
        NOTHING: {"Brent before the onset, $/bbl": f"{brief.impact.base_brent_usd_bbl:.0f}"}
        | {name: unaided for name, unaided, _ in rows},
        PLAN: {
            "Crude bought, million barrels": f"{bought.bought_mbbl:,.1f}",
            "Cost of the cargoes, $ billion": f"{bought.cost_usd_bn:,.1f}",
            "Drawn from the reserve, million barrels": f"{brief.reserve.drawn_mbbl:,.1f}",
        }
        | {name: planned for name, _, planned in rows},
    }


def side_by_side(briefs: Sequence[Brief]) -> dict[str, dict[str, list[str]]]:
    """For doing nothing and for the plan: each figure, with a value for each brief."""
    each = [_figures(brief) for brief in briefs]
    return {
        case: {name: [one[case][name] for one in each] for name in rows} for case, rows in each[0].items()
    }


def _bars(letters: dict[str, Brief], title: str, unit: str, figure: Callable[[Impact], float]) -> BarChart:
    bars = [
        Bar(
            f"{letter}: {brief.title}",
            [("nothing", 0, figure(brief.impact)), ("plan", 0, figure(brief.mitigated))],
        )
        for letter, brief in letters.items()
    ]
    return bar_chart(title, unit, {"nothing": NOTHING, "plan": PLAN}, bars)


def over_time(letters: dict[str, Brief]) -> list[LineChart]:
    return [
        line_chart(title, unit, [Series(letter, letter, daily(brief)) for letter, brief in letters.items()])
        for (title, unit), daily in _DAILY.items()
    ]


def totals(letters: dict[str, Brief]) -> list[BarChart]:
    return [
        _bars(letters, "Crude that fails to arrive", "million barrels", lambda case: case.supply_lost_mbbl),
        _bars(letters, "Cost to the economy", "% of a year's GDP", lambda case: -case.gdp_impact_pct),
    ]


def write_comparison(home: Home, briefs: Sequence[Brief]) -> Path:
    letters = lettered(briefs)
    page = template("compare.html").render(
        briefs=letters, tables=side_by_side(briefs), lines=over_time(letters), bars=totals(letters)
    )
    path = home.root / "comparisons" / f"{digest([brief.scenario_id for brief in briefs])[:12]}.html"
    write_text(path, page)
    return path
