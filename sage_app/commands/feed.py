"""Commands about feeds."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from sage_app import completion
from sage_app.context import open_inputs, publication_option
from sage_app.output import Json, console, emit, note, plain, table
from sage_core.contracts.leftovers import sweep
from sage_core.feeds.catalog import FEED_NAMES, all_feeds, feed_named

app = typer.Typer()


@app.command("import")
def import_(
    feed: Annotated[str, typer.Argument(help=", ".join(FEED_NAMES), autocompletion=completion.feeds)],
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)],
    published: Annotated[datetime | None, publication_option("When the publisher released it.")] = None,
    series: Annotated[
        str | None, typer.Option(help="Such as brent_spot, where the file does not say.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Archive and parse files as publishers give them, plain or compressed. All are stored, or none."""
    from sage_core.feeds.feed import RawFile
    from sage_core.feeds.ingest import import_files
    from sage_core.signals.sanctions.history import held_back

    chosen = feed_named(feed.lower())
    inputs = open_inputs()
    sweep(inputs.home.root)
    result = import_files(inputs, chosen, [RawFile(path, path.name, series, published) for path in files])
    held = [item.reason for item in held_back(inputs) if item.feed == chosen.name and not item.superseded]
    for warning in (*result.warnings, *held):
        note(f"Note: {warning}")

    def show() -> None:
        for vintage in result.vintages:
            what = f"{chosen.name} ({vintage.series})" if vintage.series else chosen.name
            kept = f"{vintage.rows:,} rows of {what}, {vintage.first_day} to {vintage.last_day}"
            rejects = f"; {vintage.rejected:,} rejected, see {inputs.archive.rejects_path(vintage)}"
            print(plain(f"{vintage.file_name}: {kept}{rejects if vintage.rejected else ''}"))
        if not result.new:
            print("The archive already held this.")

    emit({**vars(result), "held_back": held}, as_json, show)


@app.command()
def status(as_json: Json = False) -> None:
    """How fresh each feed is, how its last fetch went, and which days are stale."""
    from sage_core.feeds.ais.settings import why_off
    from sage_core.feeds.inbox import rejections
    from sage_core.risk.staleness import as_ranges, materialised_versions, stale_days
    from sage_core.signals.health import feed_health

    inputs = open_inputs()
    feeds = [feed_health(inputs, feed) for feed in all_feeds()]
    made, stale = as_ranges(materialised_versions(inputs.home)), as_ranges(stale_days(inputs))
    notes = [
        *(f"{health.feed}: {reason}" for health in feeds for reason in health.held_back),
        *(f"inbox: {reason}" for reason in rejections(inputs)),
        *([f"ais: {reason}"] if (reason := why_off(inputs)) else []),
    ]

    def show() -> None:
        screen = console()
        screen.print(f"{inputs.home.root}{', a SYNTHETIC exercise' if inputs.home.synthetic else ''}")
        rows = [
            (h.feed, h.vintages, h.newest_day, h.state, h.attempted_at, f"{h.outcome or '-'} {h.reason}")
            for h in feeds
        ]
        screen.print(table(("feed", "vintages", "newest", "state", "last fetch", "outcome"), rows))
        screen.print(f"Materialised: {'; '.join(map(str, made)) or 'nothing yet'}")
        for days in stale:
            screen.print(
                f"Stale: run `sage backfill --from {days.first} --to {days.last}`, or leave it to `sage up`"
            )
        for line in notes:
            screen.print(plain(line))

    summary = {"home": inputs.home.root, "synthetic": inputs.home.synthetic, "feeds": feeds, "notes": notes}
    emit({**summary, "materialised": made, "stale": stale}, as_json, show)
