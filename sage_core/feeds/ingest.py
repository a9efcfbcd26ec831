"""The two ways into the archive: importing a user's files and pulling from a publisher."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import ValidationError

from sage_core.contracts.days import DayRange, now, start_of
from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.feeds.attempts import Outcome, record_attempt
from sage_core.feeds.feed import Feed, FeedSkipped, FetchRequest, RawFile, setting_faults
from sage_core.feeds.mending import mend
from sage_core.feeds.row_digest import RowDigest
from sage_core.feeds.staging import Staged, stage
from sage_core.lake.archive import Archive, Vintage
from sage_core.lake.engine import connect, scan
from sage_core.lake.inputs import Inputs


@dataclass(frozen=True)
class ImportResult:
    rows: int
    rejected: int
    digest: str  # of all the files' rows together
    warnings: tuple[str, ...]
    vintages: tuple[Vintage, ...]
    new: bool  # False if the archive already held every one


@dataclass
class PullResult:
    outcome: Outcome = "ok"
    reason: str = ""
    vintages: list[Vintage] = field(default_factory=list)  # the new ones, also after a failure
    warnings: list[str] = field(default_factory=list)


def _check_import(inputs: Inputs, files: Sequence[RawFile], synthetic: bool) -> None:
    if not files:
        raise BadInput("no file to import")
    if inputs.home.synthetic and not synthetic:
        raise BadInput(f"{inputs.home.root} holds a synthetic exercise; set SAGE_HOME to another folder")
    if synthetic and not inputs.home.synthetic:
        raise BadInput(f"{inputs.home.root} is a home for real data, which synthetic data never shares")
    for file in files:
        if "SYNTHETIC" in Path(file.name).name and not synthetic:
            raise BadInput(f"{file.name} is labelled SYNTHETIC, and never shares a home with real data")
        if file.published_at and file.published_at > now():
            raise BadInput(f"--published {file.published_at:%Y-%m-%dT%H:%M:%SZ} is in the future")


def _store(archive: Archive, staged: Staged) -> bool:
    return archive.add(staged.vintage, staged.raw, staged.rows, staged.rejects)


def _rivals(archive: Archive, feed: Feed, vintage: Vintage) -> Iterator[str]:
    """A daily file is dated by its last day, so of two that end together neither is known to be newer."""
    if "day" not in feed.parsed.key:
        return
    for other in archive.vintages(feed.name, DayRange(vintage.first_day, vintage.last_day)):
        if other.published_at == vintage.published_at and other.ingested_at < vintage.ingested_at:
            ours, theirs = (scan(feed.table, [archive.rows_path(one)]) for one in (vintage, other))
            differs = " OR ".join(f'ours."{name}" != theirs."{name}"' for name in feed.data_columns)
            with connect() as connection:
                [(count,)] = connection.execute(
                    f"SELECT count(*) FROM ({ours}) ours JOIN ({theirs}) theirs "
                    f"USING ({', '.join(feed.parsed.key)}) WHERE {differs}"
                ).fetchall()
            if count:
                yield (
                    f"{vintage.file_name}: {count:,} row(s) differ from {other.file_name}, which has the "
                    "same publication time; import the newer of them again with a later --published"
                )


def import_files(
    inputs: Inputs, feed: Feed, files: Sequence[RawFile], *, synthetic: bool = False
) -> ImportResult:
    """Archive every file or, if one raises BadInput, none. Importing a file again changes nothing."""
    _check_import(inputs, files, synthetic)
    with inputs.home.scratch() as scratch:
        wholes = feed.join(files, scratch) if feed.join else files
        every = [stage(feed, file, inputs.bundle, scratch / f"staged-{n}") for n, file in enumerate(wholes)]
        distinct = list({staged.vintage.vintage_id: staged for staged in every}.values())
        # By id, since a file without a date of its own takes the day of its import into its name.
        earlier = {listed.vintage_id: listed for listed in inputs.archive.listed(feed.name)}
        for staged in distinct:
            if listed := earlier.get(staged.vintage.vintage_id):
                mend(inputs, feed, listed.read(), original=staged.raw)
        added = [_store(inputs.archive, s) for s in distinct if s.vintage.vintage_id not in earlier]
    held = {listed.vintage_id: listed for listed in inputs.archive.listed(feed.name)}
    vintages = tuple(held[staged.vintage.vintage_id].read() for staged in distinct)
    return ImportResult(
        rows=sum(staged.vintage.rows for staged in distinct),
        rejected=sum(staged.vintage.rejected for staged in distinct),
        digest=str(sum((staged.digest for staged in distinct), RowDigest())),
        warnings=(
            *(warning for staged in distinct for warning in staged.warnings),
            *(warning for vintage in vintages for warning in _rivals(inputs.archive, feed, vintage)),
        ),
        vintages=vintages,
        new=any(added),
    )


def _is_repeat(archive: Archive, feed: Feed, vintage: Vintage) -> bool:
    """Whether the series' newest vintage has just these rows for these days."""
    overlapping = archive.vintages(vintage.feed, DayRange(vintage.last_day, vintage.last_day))
    same_series = [held for held in overlapping if held.series == vintage.series]
    if not same_series:
        return False
    rows = pq.ParquetFile(archive.rows_path(same_series[-1])).read()
    recent = rows.filter(pc.greater_equal(rows["observed_at"], start_of(vintage.first_day)))
    return (
        str(sum(map(RowDigest.of, recent.select(feed.data_columns).to_batches()), RowDigest()))
        == vintage.digest
    )


def _archive_fetched(inputs: Inputs, feed: Feed, file: RawFile, result: PullResult) -> None:
    with inputs.home.scratch() as scratch:
        staged = stage(feed, file, inputs.bundle, scratch / "staged")
        repeat = feed.drops_repeats and _is_repeat(inputs.archive, feed, staged.vintage)
        if not repeat and _store(inputs.archive, staged):
            result.vintages.append(staged.vintage)
            result.warnings.extend(staged.warnings)


def _fetch(feed: Feed, request: FetchRequest, result: PullResult) -> list[str]:
    """Archives each file as it comes, and returns what went wrong."""
    if feed.fetch is None:
        raise FeedSkipped(f"{feed.name} has no fetcher; use `sage import {feed.name}`")
    if request.inputs.home.synthetic:
        raise FeedSkipped("a synthetic exercise fetches nothing")
    failures = []
    try:
        for file in feed.fetch(request):
            try:
                _archive_fetched(request.inputs, feed, file, result)
            except BadInput as unusable:
                failures.append(str(unusable))
    except (FeedUnavailable, BadInput) as outage:
        failures.append(str(outage))
    except ValidationError as invalid:
        failures += setting_faults(invalid)
    except FeedSkipped:
        raise
    except Exception as surprise:
        # One feed's fault must not stop the others. Only the type is kept: a message can hold a key.
        failures.append(f"{feed.publisher}'s reply caused an unexpected {type(surprise).__name__}")
    return failures


def pull(
    inputs: Inputs, feed: Feed, days: DayRange, live: bool = False, *, at: datetime | None = None
) -> PullResult:
    """Fetch what the archive lacks, as of `at` (by default now). An outage is a result, not an exception."""
    result = PullResult()
    with inputs.home.scratch() as scratch:
        request = FetchRequest(inputs, days, at or now(), scratch, live)
        try:
            failures = _fetch(feed, request, result)
        except FeedSkipped as skip:
            result.outcome, result.reason = "skipped", str(skip)
        else:
            unlisted = [f"and {len(failures) - 3} more"] if len(failures) > 3 else []
            result.outcome = "failed" if failures else "ok"
            result.reason = "; ".join([*failures[:3], *unlisted, *request.notes])
    record_attempt(inputs.home, feed.name, result.outcome, result.reason, request.now)
    return result
