"""Each parser as a function of bytes. It may return, or raise BadInput; all else is a fault."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from sage_core.bundle.loader import load_bundle, validate_bundle
from sage_core.contracts.errors import BadInput
from sage_core.contracts.leftovers import scratch_folder
from sage_core.feeds.catalog import feed_named
from sage_core.feeds.feed import RawFile
from sage_core.feeds.staging import stage
from sage_core.knowledge.documents.outline import passages
from sage_core.knowledge.documents.reading import read_document
from sage_core.knowledge.wiki.markdown import linked_pages
from sage_core.knowledge.wiki.notes import Page, compose
from sage_core.reading.numbers import parse_numbers
from sage_core.reading.tabular import read_rows
from sage_core.reading.times import parse_days, parse_times
from tests.fuzz import seeds

_PAGE, _GENERATED = "corridors/hormuz", "# Hormuz\n\nIt feeds [[ports/sikka|Sikka]].\n"


@dataclass(frozen=True)
class Target:
    parse: Callable[[bytes], object]
    seeds: list[bytes]

    def __call__(self, content):
        with suppress(BadInput):
            self.parse(content)


def _table(folder, content):
    (folder / "table.csv").write_bytes(content)
    sheet = read_rows(folder / "table.csv", "table")
    list(sheet), sheet.misshapen()
    for column in sheet.columns:
        for parse in (parse_numbers, parse_days, parse_times):
            with suppress(BadInput):
                parse(sheet.column(column))


def _feed(folder, bundle, feed, name, series, content):
    with scratch_folder(folder) as scratch:
        (scratch / name).write_bytes(content)
        stage(feed, RawFile(scratch / name, name, series), bundle, scratch / "staged")


def _bundle(copy, content):
    """The first line names the file, and the rest takes its place."""
    name, _, text = content.partition(b"\n")
    path = {path.name.encode(): path for path in _bundle_files(copy)}.get(name, copy / "manifest.yaml")
    original = path.read_bytes()
    path.write_bytes(text)
    try:
        validate_bundle(copy)
    finally:
        path.write_bytes(original)


def _bundle_files(folder):
    return sorted(path for path in folder.rglob("*.*") if path.parent.name not in ("warning", "triage"))


def _page(content):
    text = content.decode(errors="surrogateescape")
    page = Page.parse(_PAGE, text)
    page.typed_over(_GENERATED), page.keeps(_GENERATED), linked_pages(text)
    again = Page.parse(_PAGE, compose(_PAGE, _GENERATED, text))
    assert (again.intact, again.notes) == (True, text), "any text survives as a note"


def _document(name, content):
    for passage in passages(read_document(content, name)):
        passage.text.encode()


def all_targets(data, folder):
    bundle = load_bundle()
    copy = shutil.copytree(bundle.path, folder / bundle.path.name)
    parts = [path.name.encode() + b"\n" + path.read_bytes() for path in _bundle_files(copy)]
    manifest = [part for part in parts if part.startswith(b"manifest.yaml")]
    return {
        "table": Target(partial(_table, folder), [seeds.TABLE]),
        "packed": Target(partial(_table, folder), seeds.packed(seeds.TABLE)),
        **{
            target: Target(partial(_feed, folder, bundle, feed_named(feed), name, series), contents)
            for target, (feed, name, series, contents) in seeds.of_feeds(data).items()
        },
        "bundle": Target(partial(_bundle, copy), parts + manifest * 8),
        "wiki-page": Target(_page, [compose(_PAGE, _GENERATED, "A note.\n").encode()]),
        "markdown": Target(partial(_document, "a.md"), [seeds.MARKDOWN]),
        "html": Target(partial(_document, "a.html"), [seeds.HTML]),
        "pdf": Target(partial(_document, "a.pdf"), [seeds.PDF]),
    }
