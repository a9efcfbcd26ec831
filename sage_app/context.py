"""What most commands start from: the home, the bundle, and the days or times that the user named."""

from datetime import date, datetime
from typing import Annotated, Any

import typer

from sage_app.output import SYNTHETIC_NOTICE, note
from sage_core.bundle.loader import load_bundle
from sage_core.bundle.model import Bundle, Window
from sage_core.contracts.cluster.settings import cluster_settings
from sage_core.contracts.days import parse_day, parse_publication, parse_time
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home
from sage_core.lake.inputs import Inputs


def day_option(*names: str, help: str | None = None) -> Any:
    return typer.Option(*names, parser=parse_day, metavar="DAY", help=help)


def time_option(help: str) -> Any:
    return typer.Option(parser=parse_time, metavar="TIME", help=f"{help} In UTC; a bare day means its end.")


def publication_option(help: str) -> Any:
    return typer.Option(parser=parse_publication, metavar="TIME", help=help)


From = Annotated[date, day_option("--from", help="First day, as YYYY-MM-DD in UTC.")]
To = Annotated[date, day_option("--to", help="Last day, included.")]
KnownAt = Annotated[datetime | None, time_option("Use only what was known then.")]


def open_home() -> Home:
    """For a command that shows the home's data, and so must say if that is synthetic."""
    home = Home.open()
    if home.synthetic:
        note(SYNTHETIC_NOTICE)
    return home


def open_inputs() -> Inputs:
    if cluster_settings():
        Home.open()  # another node may have upgraded the bundle
    bundle = load_bundle()
    return Inputs(Home.open(), bundle)


def window_named(bundle: Bundle, name: str) -> Window:
    if name.lower() not in bundle.windows:
        raise BadInput(f"unknown window {name!r}; this bundle has {', '.join(bundle.windows) or 'none'}")
    return bundle.windows[name.lower()]
