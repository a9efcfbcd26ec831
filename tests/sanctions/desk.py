"""Sanctions lists through the real parsers."""

from datetime import date
from itertools import count

from sage_core.contracts.days import DayRange, parse_time
from sage_core.contracts.home import Home
from sage_core.feeds.catalog import feed_named
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.feeds.sanctions.entries import read_entries
from sage_core.lake.inputs import Inputs
from sage_core.signals.sanctions.detect import detect


class Desk:
    """A home, with short ways to import into it and to read it."""

    ALL = DayRange(date(2019, 1, 1), date(2100, 1, 1))

    def __init__(self, folder, bundle):
        self.folder, self._numbers = folder, count()
        self.inputs = Inputs(Home.open(folder / "home"), bundle)

    def add(self, *contents, published=None, feed="ofac", series=None):
        """Each content is bytes or a path."""
        paths = [self._written(content) if isinstance(content, bytes) else content for content in contents]
        files = [RawFile(path, path.name, series, published and parse_time(published)) for path in paths]
        return import_files(self.inputs, feed_named(feed), files)

    def _written(self, content):
        path = self.folder / f"file-{next(self._numbers)}"
        path.write_bytes(content)
        return path

    def entries(self, *contents, list_id="sdn", **options):
        (vintage,) = self.add(*contents, **options).vintages
        return {
            entry.entry_id: entry for entry in read_entries(self.inputs.archive.rows_path(vintage), list_id)
        }

    def signals(self):
        return detect(self.inputs, self.ALL)

    def changes(self):
        return [(signal.kind, signal.payload["entry_id"]) for signal in self.signals()]
