"""Every feed by name. A feed's module is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from sage_core.contracts.errors import BadInput

if TYPE_CHECKING:
    from sage_core.feeds.feed import Feed

_LOCATIONS = {
    "portwatch": "portwatch:PORTWATCH",
    "prices": "prices:PRICES",
    "news-volume": "news_volume:NEWS_VOLUME",
    "gpr": "gpr:GPR",
    "headlines": "headlines:HEADLINES",
    "gdelt": "gdelt.feed:GDELT",
    "ais": "ais.feed:AIS",
    "ofac": "sanctions.ofac:OFAC",
    "eu": "sanctions.eu:EU",
    "un": "sanctions.un:UN",
}
FEED_NAMES = tuple(_LOCATIONS)


def feed_named(name: str) -> "Feed":
    if name not in _LOCATIONS:
        raise BadInput(f"unknown feed {name!r}; choose one of {', '.join(FEED_NAMES)}")
    feed: Feed = resolve_name(f"sage_core.feeds.{_LOCATIONS[name]}")
    return feed


def all_feeds() -> "list[Feed]":
    return [feed_named(name) for name in FEED_NAMES]
