from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest

from sage_core.contracts.errors import BadInput
from sage_core.contracts.hindcast import Observed
from sage_core.response.hindcast.run import hindcast
from sage_core.response.hindcast.scenario import observed_scenario


@pytest.fixture(scope="module")
def observed(bundle, data):
    ships = pd.read_csv(data / "portwatch/chokepoints_daily_merged.csv.gz", parse_dates=["date"])
    prices = pd.read_csv(data / "prices/brent_spot_eia.csv", parse_dates=["Date"])
    traffic = {}
    for corridor in bundle.nodes("Corridor"):
        counts = ships[ships.portid == corridor["portwatch_id"]]
        traffic[corridor.entity_id] = dict(
            zip(counts.date.dt.date, counts.n_tanker / counts.n_tanker.mean(), strict=True)
        )
    return Observed(
        traffic_share=traffic, brent_usd_bbl=dict(zip(prices.Date.dt.date, prices.Price, strict=True))
    )


def test_hormuz_2026_beats_both_baselines_and_owns_its_misses(bundle, observed):
    result = hindcast(bundle, bundle.windows["hormuz-2026"], observed)
    assert result.scenario.onset == date(2026, 3, 1)
    assert [round(month.observed_imports_mmt, 1) for month in result.months] == [19.0, 18.5, 22.4]
    assert [round(month.observed_brent_usd_bbl) for month in result.months] == [103, 117, 107]
    error = result.import_error_pct
    assert error.model < error.nothing_changes < error.all_exposed_lost
    assert all(
        each.brent_p10_usd_bbl <= each.observed_brent_usd_bbl <= each.brent_p90_usd_bbl
        for each in result.months
    )
    assert error.model < 7 and result.misses == ()
    assert sum("with its outcome in view" in caveat for caveat in result.caveats) == 1


def test_without_crude_afloat_the_imports_miss_and_the_hindcast_says_so(bundle, observed):
    params = {name: param for name, param in bundle.params.items() if not name.startswith("afloat:")}
    result = hindcast(
        replace(bundle, digest="landbound", params=params), bundle.windows["hormuz-2026"], observed
    )
    assert result.misses[0].startswith("Monthly imports are out")


def test_the_outcome_does_not_reach_the_model(bundle, observed):
    window = bundle.windows["hormuz-2026"]
    prices = {
        day: price * (3 if day >= date(2026, 3, 1) else 1) for day, price in observed.brent_usd_bbl.items()
    }
    other = observed.model_copy(
        update={"brent_usd_bbl": prices, "imports_mmt": {"2026-03": 5.0, "2026-04": 5.0}}
    )
    true, false = (hindcast(bundle, window, each).months for each in (observed, other))
    assert [(each.imports_mmt, each.brent_p50_usd_bbl) for each in true] == [
        (each.imports_mmt, each.brent_p50_usd_bbl) for each in false
    ]
    assert false[0].observed_imports_mmt == 5.0


def test_suez_2021_is_nearly_harmless(bundle, observed):
    result = hindcast(bundle, bundle.windows["suez-2021"], observed)
    assert (result.scenario.onset, result.scenario.days) == (date(2021, 3, 23), 6)
    for month in result.months:
        assert month.imports_mmt.model == pytest.approx(month.imports_mmt.nothing_changes, rel=0.02)
        assert month.brent_p90_usd_bbl < 1.1 * result.scenario.known.brent_before_onset_usd_bbl


def test_ukraine_2022_is_a_price_shock_from_a_labelled_input(bundle, observed):
    result = hindcast(bundle, bundle.windows["ukraine-2022"], observed)
    assert [(shock.kind, shock.entity_id) for shock in result.scenario.shocks] == [("cut", "supplier_russia")]
    for month in result.months:
        assert month.imports_mmt.model == pytest.approx(month.imports_mmt.nothing_changes, rel=0.02)
        assert month.brent_p10_usd_bbl > result.scenario.known.brent_before_onset_usd_bbl + 5
    assert result.brent_error_usd_bbl < result.brent_nothing_changes_error_usd_bbl / 2
    assert "is an input, not a finding: Russia, 3 mb/d" in result.caveats[0]
    assert any(miss.startswith("2022-04: Brent averaged $104") for miss in result.misses)


def test_the_bundles_imports_are_ppacs(bundle, data):
    trade = pd.read_csv(data / "india/ppac_monthly_trade.csv").query(
        "item == 'CRUDE OIL' and flow == 'import'"
    )
    published = {
        f"crude_imports_{row.month.replace('-', '_')}": row.thousand_tonnes / 1000
        for row in trade.itertuples()
    }
    bundled = {
        name: param.value for name, param in bundle.params.items() if name.startswith("crude_imports_2")
    }
    assert len(bundled) >= 20
    assert bundled == pytest.approx({name: published[name] for name in bundled}, abs=0.005)


def test_a_day_without_a_count_is_neither_calm_nor_closed(bundle):
    window = bundle.windows["suez-2021"]
    day = [window.days.first + timedelta(offset) for offset in range(len(window.days))]
    shares = dict.fromkeys(day[:16], 0.6) | dict.fromkeys(day[30:33], 0.15) | dict.fromkeys(day[40:], 0.6)
    seen = Observed(traffic_share={"corridor_hormuz": shares}, brent_usd_bbl={day[0]: 60.0})
    scenario = observed_scenario(bundle, window, seen)
    assert scenario.onset == day[30]
    assert scenario.shocks[0].observed == (0.75,) * 10
    with pytest.raises(BadInput, match="no Brent price"):
        hindcast(bundle, window, seen.model_copy(update={"brent_usd_bbl": {}}))
    with pytest.raises(BadInput, match="no traffic"):
        hindcast(bundle, window, seen.model_copy(update={"traffic_share": {}}))
