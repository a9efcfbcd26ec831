"""Receipts for the journal's files, so that one that is edited or deleted is noticed."""

import sqlalchemy as sa

from sage_core.contracts.days import now
from sage_core.contracts.ids import file_sha256
from sage_core.knowledge.ledger import ALL_DAYS, Ledger
from sage_core.knowledge.rows import micros
from sage_core.knowledge.schema import journal_files


def attest_journal(ledger: Ledger, *kinds: str) -> None:
    """Record the hash of each file that has none yet, by default of every kind. A hash is never replaced."""
    archive = ledger.home.archive
    with ledger.engine.connect() as connection:
        seen = set(connection.scalars(sa.select(journal_files.c.path)))
    paths = (path for kind in kinds or ["*"] for path in archive.glob(f"journal/{kind}/*.json"))
    names = (path.relative_to(archive).as_posix() for path in paths)
    rows = [
        {"path": name, "sha256": file_sha256(archive / name), "available_at": micros(now())}
        for name in sorted(set(names) - seen)
    ]
    if rows:
        ledger.replace("journal", ALL_DAYS, {journal_files: rows}, only_add=True)
