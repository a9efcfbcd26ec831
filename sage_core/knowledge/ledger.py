"""The bitemporal ledger: what producers said, and what held and was known at any time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from operator import itemgetter
from typing import TYPE_CHECKING

import sqlalchemy as sa

from sage_core.contracts.days import DayRange, end_of, now, start_of
from sage_core.contracts.episode import Episode
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home
from sage_core.contracts.knowledge import (
    BriefSummary,
    Entity,
    Fact,
    Head,
    Knowledge,
    Recorded,
)
from sage_core.contracts.signal import TriagedSignal
from sage_core.knowledge import brief_rows, queries, receipts, rows, schema, writing
from sage_core.knowledge.database import open_database
from sage_core.knowledge.intervals import end_known_by
from sage_core.knowledge.rows import micros
from sage_core.knowledge.schema import LIVE

if TYPE_CHECKING:
    from sage_core.contracts.brief import Brief

ALL_DAYS = DayRange(date.min, date.max)


class Ledger:
    """Any number of processes and threads may read and write one home's ledger at once."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.engine = open_database(home.ledger)

    def close(self) -> None:
        self.engine.dispose()

    def replace(
        self,
        producer: str,
        days: DayRange,
        said: Mapping[sa.Table, list[rows.Values]],
        *,
        only_add: bool = False,
    ) -> Recorded:
        """The one way in for knowledge: a transaction that leaves a receipt if it changes anything."""
        return writing.replace_days(self.home, self.engine, producer, days, said, only_add=only_add)

    def add(self, producer: str, knowledge: Knowledge) -> Recorded:
        """As `record`, but nothing is withdrawn."""
        return self.replace(producer, ALL_DAYS, rows.knowledge_rows(knowledge), only_add=True)

    def record(self, producer: str, days: DayRange, knowledge: Knowledge) -> Recorded:
        """Replace what `producer` said for `days`. What it no longer says is marked withdrawn."""
        return self.replace(producer, days, rows.knowledge_rows(knowledge))

    def _score_file(self, entity_id: str, at: datetime) -> str | None:
        scores = (fact for fact in self.facts(entity_id, at, at) if fact.relation == "RISK_STATE")
        return next(
            (fact.raw_sha256 for fact in scores if fact.attributes.get("day") == str(at.date())), None
        )

    def record_briefs(self, days: DayRange, briefs: Sequence["Brief"]) -> Recorded:
        """Replace the confirmed briefs of `days`, with their Scenario entities and edges."""
        said = rows.knowledge_rows(brief_rows.scenario_knowledge(briefs, self._score_file))
        said[schema.briefs] = [brief_rows.brief_row(brief) for brief in briefs]
        return self.replace("briefs", days, said)

    def add_brief(self, brief: "Brief") -> bool:
        """The quickest way to store a confirmed brief; `link_brief` must follow. False if it was there."""
        if brief.status != "confirmed":
            raise ValueError(f"{brief.scenario_id} is not a confirmed brief")
        said = {schema.briefs: [brief_rows.brief_row(brief)]}
        return self.replace("briefs", ALL_DAYS, said, only_add=True).added > 0

    def link_brief(self, brief: "Brief") -> None:
        self.add("briefs", brief_rows.scenario_knowledge([brief], self._score_file))

    def save_speculative(self, brief: "Brief") -> None:
        """Keep a what-if, apart from all live state. A rerun of the same scenario takes its place."""
        if brief.status == "confirmed":
            raise ValueError(f"{brief.scenario_id} is confirmed, so it belongs in record_briefs")
        table, row = schema.speculative_briefs, brief_rows.brief_row(brief)
        with self.in_turn() as connection:
            connection.execute(table.delete().where(table.c.scenario_id == brief.scenario_id))
            connection.execute(table.insert().values(ingested_at=micros(now()), **row))

    def discard_speculative(self, scenario_id: str) -> None:
        table = schema.speculative_briefs
        with self.in_turn() as connection:
            connection.execute(table.delete().where(table.c.scenario_id == scenario_id))

    @contextmanager
    def in_turn(self) -> Iterator[sa.Connection]:
        """A transaction beside which no other writer runs, for the tables that hold no knowledge."""
        with self.engine.begin() as connection:
            connection.execute(schema.head.update().values(revision=schema.head.c.revision))
            yield connection

    def facts(
        self, entity_id: str, valid_at: datetime | None = None, known_at: datetime | None = None
    ) -> list[Fact]:
        """Facts with the entity at either end, oldest first: those true at `valid_at`, or every interval."""
        valid = None if valid_at is None else micros(valid_at)
        known = micros(known_at or end_of(date.max))
        with self.engine.connect() as connection:
            query = queries.EVERY_INTERVAL if valid is None else queries.HOLDING_AT
            found = (
                connection.execute(query, {"entity": entity_id, "valid": valid, "known": known})
                .mappings()
                .all()
            )
        facts = []
        for row in sorted(found, key=itemgetter("valid_at", "subject", "relation", "object", "variant")):
            end = end_known_by(row, known)
            if end is None or end > (row["valid_at"] if valid is None else valid):
                facts.append(rows.fact_of(row, end))
        return facts

    def fact(self, fact_id: str, known_at: datetime) -> tuple[Fact, int] | None:
        """With its end as known then, and the receipt of the write that added it."""
        table = schema.claims
        query = table.select().where(LIVE, table.c.hash == fact_id.removeprefix("fact_"), table.c.holds)
        with self.engine.connect() as connection:
            row = connection.execute(query).mappings().first()
        return (rows.fact_of(row, end_known_by(row, micros(known_at))), row["added_in"]) if row else None

    def entity(self, entity_id: str) -> Entity | None:
        with self.engine.connect() as connection:
            found = queries.current_entities(connection, schema.entities.c.entity_id == entity_id)
        return rows.entity_of(found[0]) if found else None

    def find_entity(self, name: str) -> Entity | None:
        """By id, IMO number, or present name in any letter case. A name that several share is BadInput."""
        if entity := self.entity(rows.as_entity_id(name)):
            return entity
        table = schema.entities
        ever_named = sa.select(table.c.entity_id).where(LIVE, table.c.folded_name == rows.fold(name))
        with self.engine.connect() as connection:
            candidates = queries.current_entities(connection, table.c.entity_id.in_(ever_named))
        named = [row for row in candidates if row["folded_name"] == rows.fold(name)]
        if len(named) > 1:
            ids = ", ".join(row["entity_id"] for row in named[:5])
            raise BadInput(f"{len(named)} entities are named {name!r}; give an id, such as {ids}")
        return rows.entity_of(named[0]) if named else None

    def signal(self, signal_id: str) -> TriagedSignal | None:
        with self.engine.connect() as connection:
            found = queries.current_signals(connection, schema.signals.c.signal_id == signal_id)
        return TriagedSignal.model_validate_json(found[0]["body"]) if found else None

    def head(self) -> Head:
        with self.engine.connect() as connection:
            return receipts.read_head(connection)

    def episode(self, episode_id: str) -> Episode | None:
        with self.engine.connect() as connection:
            found = queries.current_episodes(connection, schema.episodes.c.episode_id == episode_id)
        return rows.episode_of(found[0]) if found else None

    def episodes(self, days: DayRange = ALL_DAYS, kind: str | None = None) -> list[Episode]:
        """Live episodes that became available in `days`, oldest first."""
        table = schema.episodes
        within = table.c.available_at.between(micros(start_of(days.first)), micros(end_of(days.last)))
        with self.engine.connect() as connection:
            found = queries.current_episodes(connection, within, table.c.kind == kind if kind else sa.true())
        return [rows.episode_of(row) for row in found]

    def brief(self, scenario_id: str) -> "Brief | None":
        """A confirmed brief, or failing that a speculative one."""
        with self.engine.connect() as connection:
            found = queries.all_briefs(connection, scenario_id)
        return brief_rows.brief_of(found[0]) if found else None

    def newest_brief(self, known_at: datetime | None = None) -> "Brief | None":
        """The confirmed brief of the latest day; of several on that day, the one with the highest risk."""
        table = schema.briefs
        known = sa.and_(LIVE, table.c.available_at <= micros(known_at or end_of(date.max)))
        latest = sa.select(sa.func.max(table.c.available_at)).where(known).correlate(None).scalar_subquery()
        with self.engine.connect() as connection:
            found = connection.execute(sa.select(table).where(LIVE, table.c.available_at == latest))
            briefs = [brief_rows.brief_of(row) for row in found.mappings()]
        return max(briefs, key=brief_rows.urgency, default=None)

    def briefs(self, status: str | None = None) -> list[BriefSummary]:
        """By day, with undated what-ifs last."""
        with self.engine.connect() as connection:
            found = queries.all_briefs(connection)
        return [brief_rows.summary_of(row) for row in found if status in (None, row["status"])]

    def digest(self) -> str:
        """Of live signals, facts, episodes and confirmed briefs' seals; no clock, nothing speculative."""
        from sage_core.knowledge import audit

        with self.engine.connect() as connection:
            return audit.live_digest(connection)

    def problems(self) -> list[str]:
        """One line for each broken invariant."""
        from sage_core.knowledge import audit

        return audit.problems(self.home, self.engine)
