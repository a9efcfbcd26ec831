"""A hindcast in the terminal."""

from sage_app.output import console, plain, table
from sage_core.contracts.hindcast import Hindcast, Imports


def _tenths(*values: float | None, unit: str = "") -> list[str | None]:
    return [None if value is None else f"{value:.1f}{unit}" for value in values]


def _three(imports: Imports | None, unit: str = "") -> list[str | None]:
    return _tenths(*(getattr(imports, name, None) for name in Imports.model_fields), unit=unit)


def show_hindcast(result: Hindcast) -> None:
    screen = console()
    screen.print(
        f"{result.window}: {result.supply_lost_mbbl:.1f} million barrels fail to arrive if nothing is done, "
        f"and {result.mitigated_supply_lost_mbbl:.1f} with the plan.\n"
    )
    imports = [
        [each.month, *_tenths(each.observed_imports_mmt), *_three(each.imports_mmt)] for each in result.months
    ]
    imports.append(["mean error", None, *_three(result.import_error_pct, "%")])
    header = ("month", "observed", "model", "nothing changes", "all exposed lost")
    screen.print(table(header, imports, "Crude imports, million tonnes"))
    brent = [
        (
            each.month,
            *_tenths(each.observed_brent_usd_bbl),
            *_tenths(each.brent_p10_usd_bbl, each.brent_p50_usd_bbl, each.brent_p90_usd_bbl),
        )
        for each in result.months
    ]
    screen.print(table(("month", "observed", "P10", "P50", "P90"), brent, "Brent, $ a barrel"))
    for miss in result.misses:
        screen.print(f"Miss: {plain(miss)}")
    for caveat in result.caveats:
        screen.print(f"Note: {plain(caveat)}", style="dim")
