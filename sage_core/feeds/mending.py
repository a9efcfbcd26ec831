"""Mending a vintage: its rows are parsed again from the raw file, and that comes only from the user."""

import json
import shutil
from contextlib import suppress
from itertools import product
from pathlib import Path

from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.home import put_in_place, replacing, write_text
from sage_core.contracts.ids import file_sha256
from sage_core.feeds.feed import Feed, RawFile
from sage_core.feeds.staging import stage, vintage_id_of
from sage_core.lake.archive import Archive, Vintage
from sage_core.lake.inputs import Inputs


def is_intact(path: Path, sha256: str) -> bool:
    return path.is_file() and file_sha256(path) == sha256


def replace_rows(archive: Archive, vintage: Vintage, rows: Path) -> None:
    path, sha256 = archive.rows_path(vintage), file_sha256(rows)
    put_in_place({path: rows}, durable=True)
    if sha256 != vintage.rows_sha256:  # another release of pyarrow writes the same rows as other bytes
        record = path.with_suffix(".json")
        write_text(
            record, json.dumps(json.loads(record.read_bytes()) | {"rows_sha256": sha256}), durable=True
        )


def mend(inputs: Inputs, feed: Feed, vintage: Vintage, original: Path | None = None) -> None:
    """Nothing changes unless it is damaged, and only the very same rows take its place."""
    raw, rows = inputs.archive.raw_path(vintage.raw_sha256), inputs.archive.rows_path(vintage)
    if original and not is_intact(raw, vintage.raw_sha256):
        with replacing(raw, durable=True) as scratch:
            shutil.copyfile(original, scratch)
    if is_intact(rows, vintage.rows_sha256):
        return None
    # The record does not say whether these two were stated or found in the file.
    for series, stated in product({vintage.series, None}, (None, vintage.published_at)):
        with suppress(BadInput), inputs.home.scratch() as folder:
            file = RawFile(raw, vintage.file_name, series, stated)
            staged = stage(feed, file, inputs.bundle, folder / "staged", again=vintage)
            new = staged.vintage
            same_id = vintage_id_of(feed, new.series, new.raw_sha256, stated, staged.digest) == new.vintage_id
            if same_id or new.rows_sha256 == vintage.rows_sha256:
                return replace_rows(inputs.archive, vintage, staged.rows)
    raise SageError(
        f"{rows} is damaged, and this bundle and release read {vintage.file_name} differently; "
        "set SAGE_BUNDLE to the bundle that it was imported under, or restore a backup"
    )
