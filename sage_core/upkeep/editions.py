"""Which bundle a home's knowledge rests on, and what each upgrade leaves in the ledger and the wiki.

An upgrade is decided by one file in the archive. All here follows from those files and can be done twice,
so the next run finishes an upgrade that was cut short.
"""

import json
from collections import defaultdict
from pathlib import Path

from pydantic import AwareDatetime

from sage_core.bundle import kept
from sage_core.bundle.diff import Change
from sage_core.bundle.loader import load_bundle
from sage_core.bundle.model import Bundle
from sage_core.contracts.episode import Episode
from sage_core.contracts.frozen import Frozen
from sage_core.contracts.home import Home, replacing
from sage_core.contracts.ids import stable_id
from sage_core.contracts.knowledge import Entity, Knowledge, Recorded
from sage_core.contracts.prose import counted, spoken
from sage_core.knowledge.ledger import ALL_DAYS, Ledger
from sage_core.knowledge.structure import load_bundle_facts
from sage_core.knowledge.wiki.markdown import text
from sage_core.knowledge.wiki.remarks import add_remarks
from sage_core.lake.inputs import Inputs
from sage_core.lake.journal import Journal

_LISTED_CHANGES = 12


class Difference(Frozen):
    old: str
    new: str
    changes: list[Change]
    clashes: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        counts = ", ".join(
            f"{sum(change.action == action for change in self.changes)} {action}"
            for action in ("added", "removed", "changed")
        )
        clashes = f"; {counted(len(self.clashes), 'learned value')} in conflict" if self.clashes else ""
        return f"From {self.old} to {self.new}: {counts}{clashes}."

    def lines(self) -> list[str]:
        return [*map(str, self.changes), *(f"clash: {clash}" for clash in self.clashes)]


class Upgrade(Difference):
    upgraded_at: AwareDatetime
    old_files: str
    new_files: str
    old_digest: str
    new_digest: str
    retired: list[Entity]  # what the new bundle lacks, and past facts still name


def upgrades(home: Home) -> list[Upgrade]:
    return [Upgrade.model_validate(record) for record in kept.upgrade_records(home.root)]


def _pointer(home: Home) -> Path:
    return home.lake / "bundle.json"


def last_used(home: Home) -> Bundle:
    """As it was then, even if its folder has been edited since."""
    if not _pointer(home).exists():
        return load_bundle(home=home.root)
    return load_bundle(
        kept.kept_folder(home.root, json.loads(_pointer(home).read_bytes())["files"]), home=home.root
    )


def _some(changes: list[str]) -> str:
    more = len(changes) - _LISTED_CHANGES
    return "; ".join([*changes[:_LISTED_CHANGES], *([f"and {more} more"] if more > 0 else [])])


def _audit(upgrade: Upgrade) -> Episode:
    told = [*(f"clash: {clash}" for clash in upgrade.clashes), *map(str, upgrade.changes)]
    day = spoken(upgrade.upgraded_at.date())
    return Episode(
        episode_id=stable_id("episode", "upgrade", upgrade.new_files, upgrade.upgraded_at),
        kind="audit",
        title=f"Bundle upgraded to {upgrade.new}",
        text=f"The bundle was upgraded on {day}. {upgrade.summary} {_some(told)}.",
        entity_ids=(),
        source=upgrade.new,
        cites=(upgrade.old_files, upgrade.new_files),
        observed_at=upgrade.upgraded_at,
        available_at=upgrade.upgraded_at,
    )


def _remarks(upgrade: Upgrade) -> dict[str, str]:
    told = defaultdict(list)
    for change in upgrade.changes:
        for entity_id in dict.fromkeys(change.entity_ids):
            told[entity_id].append(str(change))
    opening = f"Bundle upgrade of {upgrade.upgraded_at:%Y-%m-%d} to {upgrade.new}"
    return {entity_id: f"> {text(f'{opening}: {_some(lines)}.')}" for entity_id, lines in told.items()}


def record_structure(inputs: Inputs, ledger: Ledger) -> Recorded:
    """Make the bundle the ledger's structure, with what earlier bundles left behind."""
    home, bundle, history = inputs.home, inputs.bundle, upgrades(inputs.home)
    files = kept.keep(home.root, bundle.path)
    retired = {each.entity_id: each for upgrade in history for each in upgrade.retired}
    gone = [entity for entity_id, entity in retired.items() if entity_id not in bundle.entities]
    ledger.record("upgrades", ALL_DAYS, Knowledge(gone, episodes=list(map(_audit, history))))
    recorded = load_bundle_facts(ledger, bundle)
    with replacing(_pointer(home)) as scratch:
        scratch.write_text(json.dumps({"files": files}), encoding="utf-8")
    # Once only, so that a remark which a person deleted stays deleted.
    remarked = Journal(home, "upgrade_remarks")
    for upgrade in history:
        if remarked.get(upgrade.upgraded_at) is None:
            add_remarks(home, ledger, _remarks(upgrade))
            remarked.add(upgrade.upgraded_at, {"upgraded_at": upgrade.upgraded_at})
    return recorded
