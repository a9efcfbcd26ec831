"""Commands that check, compare, adopt and start bundles."""

from pathlib import Path
from typing import Annotated

import typer

from sage_app.output import Json, emit, note, print_lines
from sage_core.bundle.loader import find_bundle, load_bundle, validate_bundle
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home

app = typer.Typer()
bundle_app = typer.Typer(help="Work with .context bundles.")
app.add_typer(bundle_app, name="bundle")

_NAMED = "A folder or a shipped bundle's name."


@bundle_app.command()
def validate(path: Annotated[str | None, typer.Argument(help=_NAMED)] = None, as_json: Json = False) -> None:
    """List every fault of a bundle with its file and row."""
    report = validate_bundle(path)
    lines = [
        *(f"error: {fault}" for fault in report.errors),
        *(f"warning: {fault}" for fault in report.warnings),
        f"{len(report.errors)} errors, {len(report.warnings)} warnings",
    ]
    emit(report, as_json, lambda: print_lines(*lines))
    if report.errors:
        raise BadInput(f"the bundle has {len(report.errors)} errors, the first being {report.errors[0]}")


@bundle_app.command()
def diff(
    bundles: Annotated[list[str], typer.Argument(metavar="[OLD] NEW", help=_NAMED)], as_json: Json = False
) -> None:
    """What differs between two bundles. OLD is by default the one that this home last ran on."""
    from sage_core.upkeep.editions import last_used
    from sage_core.upkeep.upgrade import difference

    if len(bundles) > 2:
        raise BadInput("give one bundle or two")
    new, home = load_bundle(bundles[-1]), Home.open()
    found = difference(load_bundle(bundles[0]) if len(bundles) == 2 else last_used(home), new, home)
    emit(found, as_json, lambda: print_lines(*found.lines(), found.summary))


@bundle_app.command()
def upgrade(path: Annotated[str, typer.Argument(help=_NAMED)], as_json: Json = False) -> None:
    """Move this home to another edition of its bundle, all or nothing. History and notes are kept."""
    from sage_core.upkeep.upgrade import upgrade_home

    new = load_bundle(path)
    done = upgrade_home(Home.open(), new)
    outcome = "This home now uses it. Past days keep their scores until you backfill them."
    if load_bundle().digest != new.digest:
        outcome = "Unset SAGE_BUNDLE, which names another bundle, for this home to use it."
    emit(done, as_json, lambda: print_lines(*done.lines(), done.summary, outcome))


def _position(text: str) -> tuple[float, float]:
    try:
        lat, lon = map(float, text.split(","))
    except ValueError:
        raise BadInput(f"--port must be LAT,LON, such as 35.5,140.0, not {text!r}") from None
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise BadInput(f"--port {text} is not on Earth; the latitude comes first")
    return lon, lat


@bundle_app.command()
def new(
    country: Annotated[str, typer.Argument(help="The importer, such as Japan.")],
    folder: Annotated[Path | None, typer.Argument(help="By default COUNTRY-energy.context.")] = None,
    imports: Annotated[float, typer.Option(metavar="MBPD", help="Its crude imports.")] = 1.0,
    port: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="Its main crude port; by default its busiest port.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Scaffold another country's bundle, which runs as it is and marks what you must replace."""
    from sage_core.bundle.scaffold import PLACEHOLDER, bundle_id_of, scaffold

    if folder is None and (country.endswith(".context") or "/" in country):
        folder, country = Path(country), Path(country).stem.partition("-energy")[0].replace("-", " ").title()
    folder = folder or Path(f"{bundle_id_of(country)}.context")
    bundle = scaffold(folder.expanduser(), country, imports, _position(port) if port else None)
    rows = [*bundle.entities.values(), *bundle.relations]
    count = [*(row.source for row in rows), *(p.source for p in bundle.params.values())].count(PLACEHOLDER)
    lines = (
        f"Wrote {bundle.path}. Replace the {count} rows whose source is {PLACEHOLDER}, then:",
        f"  sage bundle routes {folder}",
        f"  SAGE_BUNDLE={folder} sage sandbox --close hormuz --days 30",
    )
    emit(
        {"bundle_id": bundle.bundle_id, "path": bundle.path, "placeholders": count},
        as_json,
        lambda: print_lines(*lines),
    )


@bundle_app.command()
def routes(path: Annotated[str, typer.Argument(help=_NAMED)], as_json: Json = False) -> None:
    """Rewrite a bundle's routes, EXPORTS_VIA and FEEDS from its terminals, ports and loadings."""
    from sage_core.bundle.routing import derive_routes

    for name, rows in derive_routes(find_bundle(path)).items():
        note(f"{name}: {rows} rows")
    validate(path, as_json)
