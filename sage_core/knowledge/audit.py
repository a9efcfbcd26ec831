"""The ledger's digest, and the invariants that `sage verify` checks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import inf

import sqlalchemy as sa

from sage_core.contracts.days import from_micros
from sage_core.contracts.home import Home
from sage_core.contracts.ids import digest, file_sha256
from sage_core.contracts.knowledge import PLAIN_VALUED
from sage_core.knowledge import receipts
from sage_core.knowledge.gate.journal import broken_seals
from sage_core.knowledge.intervals import Ending, Step, Timeline, endings, step_of, stored_ending, timeline_of
from sage_core.knowledge.queries import IS_FACT
from sage_core.knowledge.rows import Stored, content_hash
from sage_core.knowledge.schema import (
    CONTENT,
    LIVE,
    briefs,
    claims,
    entities,
    episodes,
    journal_files,
    signals,
    speculative_briefs,
)

_BATCH = 5000


def live_digest(connection: sa.Connection) -> str:
    parts = (
        sa.select(signals.c.hash).where(LIVE),
        sa.select(claims.c.hash, claims.c.invalid_at, claims.c.invalid_known_at).where(LIVE, claims.c.holds),
        sa.select(briefs.c.scenario_id, briefs.c.seal).where(LIVE),
        sa.select(episodes.c.hash).where(LIVE, episodes.c.kind.not_in(("audit", "document"))),
    )
    return digest([sorted(map(tuple, connection.execute(query))) for query in parts])


def problems(home: Home, engine: sa.Engine) -> list[str]:
    tally, live_claims, found = receipts.Tally(), [], []
    with engine.connect() as connection:
        for table, row in _every_row(connection):
            tally.count(table, row)
            if content_hash(table, row) != row["hash"]:
                found.append(f"row {row['row_id']} of {table.name} does not match its hash")
            if table is claims and row["withdrawn_at"] is None:
                live_claims.append((timeline_of(row), step_of(row), stored_ending(row)))
        found += receipts.chain_problems(connection, tally)
        found += _wrong_intervals(live_claims)
        found += _altered_journal(home, connection)
        found += [*_dangling_references(connection), *_leaked_speculation(connection)]
    return [*found, *receipts.anchor_problems(home, engine)]


def _every_row(connection: sa.Connection) -> Iterator[tuple[sa.Table, Stored]]:
    for table in CONTENT:
        names = [str(column.name) for column in table.columns]
        for batch in connection.execute(table.select()).partitions(_BATCH):
            yield from ((table, dict(zip(names, row, strict=True))) for row in batch)


def _wrong_intervals(live_claims: list[tuple[Timeline, Step, Ending]]) -> Iterator[str]:
    timelines, stored = defaultdict(list), {}
    for timeline, step, ending in live_claims:
        timelines[timeline].append(step)
        stored[step.hash] = ending
    for timeline, steps in timelines.items():
        # Intervals that follow from their claims cannot overlap.
        if any(stored[key] != ending for key, ending in endings(steps)):
            name = " ".join(timeline).strip()
            yield f"the stored intervals of {name} do not follow from its claims"
            spans = sorted((step.valid_at, stored[step.hash][0] or inf) for step in steps if step.holds)
            for (_, end), (start, _) in pairwise(span for span in spans if span[0] != span[1]):
                if end > start:
                    yield f"facts of {name} overlap on {from_micros(start).date()}"


def _altered_journal(home: Home, connection: sa.Connection) -> Iterator[str]:
    for name, sha256 in connection.execute(sa.select(journal_files.c.path, journal_files.c.sha256)):
        path = home.archive / name
        if not path.is_file() or file_sha256(path) != sha256:
            yield f"{path} was edited or deleted after its receipt; restore it from a backup"
    yield from broken_seals(home)


def _dangling_references(connection: sa.Connection) -> Iterator[str]:
    referred = sa.union(
        sa.select(claims.c.subject).where(IS_FACT),
        sa.select(claims.c.object).where(IS_FACT, claims.c.relation.not_in(PLAIN_VALUED)),
    )
    described = set(connection.scalars(sa.select(entities.c.entity_id).where(LIVE)))
    for entity_id in sorted(set(connection.scalars(referred)) - described):
        yield f"a fact refers to {entity_id}, which is not a live entity"


def _leaked_speculation(connection: sa.Connection) -> Iterator[str]:
    what_ifs = set(connection.scalars(sa.select(speculative_briefs.c.scenario_id)))
    scenarios = sa.select(entities.c.entity_id).where(LIVE, entities.c.type == "Scenario")
    confirmed = sa.select(briefs.c.scenario_id).where(LIVE, briefs.c.status == "confirmed")
    mentions = sa.union(*(sa.select(end).where(LIVE) for end in claims.c["subject", "object", "source"]))
    live = set(connection.scalars(scenarios)) | what_ifs.intersection(connection.scalars(mentions))
    for scenario_id in sorted(live - set(connection.scalars(confirmed))):
        yield f"scenario {scenario_id} is not confirmed, but is in live knowledge"
