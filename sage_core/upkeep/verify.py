"""Checks a home's hashes and invariants, and sums up its live knowledge in one digest."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

from sage_core.contracts.brief import seal_of
from sage_core.contracts.home import Home
from sage_core.contracts.ids import digest
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.wiki.checks import wiki_digest, wiki_problems
from sage_core.lake.archive import Archive
from sage_core.response.isolation import trespasses
from sage_core.upkeep.damage import archive_damage, lake_damage, ledger_damage

_REPAIR = "`sage repair` mends it"


@dataclass(frozen=True)
class Verdict:
    ok: bool
    digest: str | None  # null when a table or the ledger cannot be read
    problems: list[str]
    parts: dict[str, str]


def _archive_problems(archive: Archive) -> list[str]:
    found = archive_damage(archive)
    return found.beyond_repair + [
        f"{archive.rows_path(vintage)} ({vintage.file_name}) is missing or altered; {_REPAIR}"
        for vintage in found.rows
    ]


def brief_problems(ledger: Ledger) -> Iterator[str]:
    for summary in ledger.briefs():
        try:
            brief = ledger.brief(summary.scenario_id)
        except ValueError:
            brief = None
        if brief is None or seal_of(brief) != brief.seal:
            yield f"the brief {summary.scenario_id} does not match its seal"


def _check_ledger(home: Home) -> tuple[list[str], dict[str, str]]:
    if damage := ledger_damage(home):
        return [f"{damage}; {_REPAIR}"], {}
    with closing(Ledger(home)) as ledger:
        return [*ledger.problems(), *brief_problems(ledger), *trespasses(ledger)], {"ledger": ledger.digest()}


def verify_home(home: Home) -> Verdict:
    with ThreadPoolExecutor() as pool:
        in_lake = pool.submit(lake_damage, home)
        in_archive = pool.submit(_archive_problems, Archive(home.archive))
        in_ledger, parts = _check_ledger(home)
    lake = in_lake.result()
    unreadable = [f"{path} is missing or cannot be read; {_REPAIR}" for path in lake.files]
    problems = [*in_archive.result(), *unreadable, *in_ledger, *wiki_problems(home)]
    whole = bool(parts) and not unreadable
    parts["wiki"] = wiki_digest(home)
    if not unreadable:
        parts["risk"] = str(lake.risk)
    return Verdict(not problems, digest(parts) if whole else None, problems, parts)
