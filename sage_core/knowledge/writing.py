"""One write to the ledger: replace what a producer said for some days, and derive the intervals again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from sage_core.contracts.days import DayRange, end_of, from_micros, now, start_of
from sage_core.contracts.home import Home
from sage_core.contracts.knowledge import Head, Recorded
from sage_core.knowledge import receipts
from sage_core.knowledge.intervals import Ending, Step, Timeline, endings, step_of, stored_ending, timeline_of
from sage_core.knowledge.rows import Stored, Values, content_hash, micros
from sage_core.knowledge.schema import EDGE, LIVE, claims, head


def batches(items: Sequence[Any], size: int = 5000) -> Iterator[Sequence[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def replace_days(
    home: Home,
    engine: sa.Engine,
    producer: str,
    days: DayRange,
    said: Mapping[sa.Table, list[Values]],
    *,
    only_add: bool = False,
) -> Recorded:
    span = micros(start_of(days.first)), micros(end_of(days.last))
    hashed = {table: _by_hash(table, rows, producer, span) for table, rows in said.items()}
    with engine.connect() as connection:
        take_turn = head.update().values(revision=head.c.revision + 1).returning(head)
        taken = Head(**connection.execute(take_turn).mappings().one())
        write = _Write(connection, taken.revision, micros(now()))
        for table, rows in hashed.items():
            covered = (table.c.producer == producer) & table.c.available_at.between(*span)
            if only_add:
                covered &= table.c.hash.in_(rows)
            write.replace(table, covered, rows)
        if write.added or write.withdrawn:
            receipts.commit(home, connection, taken, producer, write.moment, write.added, write.withdrawn)
    return Recorded(len(write.added), sum(map(len, hashed.values())) - len(write.added), len(write.withdrawn))


def _by_hash(table: sa.Table, rows: list[Values], producer: str, span: tuple[int, int]) -> dict[str, Values]:
    for row in rows:
        if not span[0] <= row["available_at"] <= span[1]:
            day = from_micros(row["available_at"]).date()
            raise ValueError(f"{producer} gave {table.name} available on {day}, outside the days it replaces")
        row["producer"] = producer
        row["hash"] = content_hash(table, row)
    return {row["hash"]: row for row in rows}


@dataclass(frozen=True)
class _Write:
    connection: sa.Connection
    revision: int
    moment: int
    added: list[str] = field(default_factory=list)  # a line of the receipt for each row
    withdrawn: list[str] = field(default_factory=list)

    def replace(self, table: sa.Table, covered: sa.ColumnElement[bool], said: dict[str, Values]) -> None:
        """Make `said` the live rows among those `covered`."""
        held = dict(
            self.connection.execute(sa.select(table.c.hash, table.c.row_id).where(LIVE, covered)).all()
        )
        new = [row for key, row in said.items() if key not in held]
        gone = self._withdraw(table, [row_id for key, row_id in held.items() if key not in said])
        if table is claims:
            self._derive_intervals(new, gone)
        stamp = {"added_in": self.revision, "revision": self.revision, "ingested_at": self.moment}
        for batch in batches(new):
            self.connection.execute(table.insert(), [row | stamp for row in batch])
        self.added.extend(receipts.line(table, row, self.moment) for row in new)
        self.withdrawn.extend(receipts.line(table, row, self.moment) for row in gone)

    def _withdraw(self, table: sa.Table, row_ids: list[int]) -> list[Stored]:
        update = table.update().values(withdrawn_at=self.moment, revision=self.revision).returning(table)
        return [
            row
            for batch in batches(row_ids)
            for row in self.connection.execute(update.where(table.c.row_id.in_(batch))).mappings()
        ]

    def _derive_intervals(self, new: list[Values], gone: list[Stored]) -> None:
        """Give the new claims their endings, and mend those of the stored claims around them."""
        timelines: dict[Timeline, list[Step]] = defaultdict(list)
        timelines.update((timeline_of(row), []) for row in gone)
        for claim in new:
            timelines[timeline_of(claim)].append(step_of(claim))
        stored = {}
        for row in self._claims_within_reach([*new, *gone]):
            if (steps := timelines.get(timeline_of(row))) is not None:
                steps.append(step_of(row))
                stored[row["hash"]] = row["row_id"], stored_ending(row)
        derived = {key: ending for steps in timelines.values() for key, ending in endings(steps)}
        for claim in new:
            claim.update(derived.get(claim["hash"], Ending())._asdict())
        mended = [
            {"mended": row_id, "revision": self.revision, **derived[key]._asdict()}
            for key, (row_id, ending) in stored.items()
            if derived.get(key, ending) != ending
        ]
        if mended:
            self.connection.execute(claims.update().where(claims.c.row_id == sa.bindparam("mended")), mended)

    def _claims_within_reach(self, changed: list[Stored]) -> Iterator[Stored]:
        """Live claims from the first whose ending could move, so that adding a day does not read years."""
        if not changed:
            return
        valid, known = (min(row[time] for row in changed) for time in ("valid_at", "available_at"))
        relations = claims.c.relation.in_({row["relation"] for row in changed})
        unsettled = claims.c.holds & (
            claims.c.invalid_at.is_(None)
            | (claims.c.invalid_at >= valid)
            | (claims.c.invalid_known_at > known)
        )
        columns = claims.c[tuple(dict.fromkeys(("row_id", *EDGE, *Step._fields, *Ending._fields)))]
        for subjects in batches(sorted({row["subject"] for row in changed})):
            around = (LIVE, claims.c.subject.in_(subjects), relations)
            first = self.connection.scalar(
                sa.select(sa.func.min(claims.c.valid_at)).where(*around, unsettled)
            )
            since = valid if first is None else min(first, valid)
            query = sa.select(*columns).where(*around, claims.c.valid_at >= since)
            yield from self.connection.execute(query).mappings()
