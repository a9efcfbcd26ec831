"""Moving a home to another edition of its bundle."""

from contextlib import closing

from sage_core.bundle import kept
from sage_core.bundle.diff import diff_bundles
from sage_core.bundle.model import Bundle
from sage_core.contracts.days import now
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home, locked, replacing
from sage_core.contracts.knowledge import Entity
from sage_core.contracts.leftovers import sweep
from sage_core.impact.exposure import barrel_paths
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.synthesis.entities import record_entity_episodes
from sage_core.knowledge.wiki.render import render_wiki
from sage_core.lake.inputs import Inputs
from sage_core.upkeep.editions import Difference, Upgrade, last_used, record_structure, upgrades
from sage_core.upkeep.review import clashes, record_learned


def _edition(bundle: Bundle) -> str:
    return f"{bundle.bundle_id} {bundle.manifest.get('bundle_version', '')}".strip()


def difference(old: Bundle, new: Bundle, home: Home | None = None) -> Difference:
    """With a home, also where `new` disagrees with what was learned there."""
    clashing = tuple(clashes(Inputs(home, old), new)) if home else ()
    return Difference(old=_edition(old), new=_edition(new), changes=diff_bundles(old, new), clashes=clashing)


def _retired(ledger: Ledger, old: Bundle, new: Bundle) -> list[Entity]:
    return [
        entity.model_copy(update={"attributes": {**entity.attributes, "retired_by": _edition(new)}})
        for entity in filter(None, map(ledger.entity, sorted(old.entities.keys() - new.entities.keys())))
    ]


def _check_same_importer(old: Bundle, new: Bundle) -> None:
    was, given = (str(bundle.manifest.get("region", "")).strip() for bundle in (old, new))
    if was and given and was.casefold() != given.casefold():
        raise BadInput(f"this home is {was}'s, and that bundle is {given}'s; give it a SAGE_HOME of its own")


def _decide(ledger: Ledger, old: Bundle, new: Bundle) -> Upgrade:
    home = ledger.home
    _check_same_importer(old, new)
    barrel_paths(new)  # a bundle can load and still be one that the models refuse
    upgrade = Upgrade(
        **vars(difference(old, new, home)),
        upgraded_at=now(),
        old_files=kept.keep(home.root, old.path),
        new_files=kept.keep(home.root, new.path),
        old_digest=old.digest,
        new_digest=new.digest,
        retired=_retired(ledger, old, new),
    )
    with replacing(kept.upgrade_path(home.root, len(upgrades(home)) + 1), durable=True) as scratch:
        scratch.write_text(upgrade.model_dump_json(), encoding="utf-8")
    return upgrade


def upgrade_home(home: Home, new: Bundle) -> Difference:
    """Run again with the same bundle, it only finishes what was cut short."""
    with closing(Ledger(home)) as ledger, locked(home.root / "upgrade.lock"):
        sweep(home.root)
        old, history = last_used(home), upgrades(home)
        decided = history and history[-1].new_digest == new.digest == old.digest
        done = difference(old, new) if decided else _decide(ledger, old, new)
        record_structure(Inputs(home, new), ledger)
        record_entity_episodes(ledger, new)
        record_learned(Inputs(home, new), ledger)
        render_wiki(home, ledger)
    return Difference(**{name: getattr(done, name) for name in Difference.model_fields})
