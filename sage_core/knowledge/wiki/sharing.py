"""The vault in a cluster: any node renders pages, and one process at a time owns the git history.

SAGE's own writes reach the other nodes by themselves. People's edits and git's files are sent from here.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from sage_core.contracts.home import Home, put_in_place, remove
from sage_core.contracts.ids import file_sha256
from sage_core.knowledge.wiki import history
from sage_core.knowledge.wiki.notes import Page, joined
from sage_core.knowledge.wiki.vault import read_text, save_text

if TYPE_CHECKING:
    from sage_core.contracts.cluster.mirror import Mirror

# A worker sets this variable to its name.
WORKER = "SAGE_WORKER_NAME"


def owning_history(mirror: "Mirror") -> AbstractContextManager[bool]:
    """Whether this process is the owner for the length of the block."""
    return mirror.postgres.lock_if_free("wiki history")


def edited_files(home: Home, mirror: "Mirror") -> list[Path]:
    """Hidden files stay on their node: an editor's settings can hold keys."""
    paths = (home.wiki / name for name in history.vault_files(home.wiki) if "/." not in f"/{name}")
    return [
        p for p in paths if mirror.shares(p) and not p.is_symlink() and mirror.is_edited(mirror.name_of(p))
    ]


def deleted_files(home: Home, mirror: "Mirror") -> list[Path]:
    """Those that a person removed here. A vault that has lost its settings was wiped, not tidied."""
    if not (home.wiki / ".gitignore").exists():
        return []
    names = (name for name in mirror.register.hashes("wiki/") if "/." not in name)
    return [home.root / name for name in names if mirror.is_deleted(name)]


def reconcile(home: Home, mirror: "Mirror") -> None:
    """A page that was edited here while another node changed it keeps the paragraphs of both."""
    remove(*deleted_files(home, mirror))
    for theirs in sorted(mirror.incoming.rglob("*.md")):
        ours = home.root / theirs.relative_to(mirror.incoming)
        page = Page.parse(ours.relative_to(home.wiki).as_posix().removesuffix(".md"), read_text(theirs))
        text = read_text(ours) if ours.exists() else read_text(theirs)
        paragraphs = (page.notes if page.seal else page.body).split("\n\n")
        merged = joined(text, *(paragraph for paragraph in paragraphs if paragraph.strip() not in text))
        save_text(ours, merged)


def _send(home: Home, paths: Iterable[Path], gone: Iterable[Path] = ()) -> None:
    with home.scratch() as folder:
        copies = {path: Path(shutil.copy2(path, folder / str(number))) for number, path in enumerate(paths)}
        put_in_place({**copies, **dict.fromkeys(gone)})


def _send_history(home: Home, mirror: "Mirror") -> None:
    git = home.wiki / ".git"
    held = {home.root / name: sha256 for name, sha256 in mirror.register.hashes("wiki/.git/").items()}
    objects = {path for path in (git / "objects").rglob("*") if path.is_file()}
    pointers = {
        path for path in (git / "HEAD", git / "packed-refs", *git.glob("refs/**/*")) if path.is_file()
    }
    # An object's name is its hash. A branch moves only after the objects that it names.
    changed = [*sorted(objects - held.keys()), *(p for p in pointers if file_sha256(p) != held.get(p))]
    _send(home, filter(mirror.shares, changed), held.keys() - objects - pointers)


def share_and_commit(home: Home, mirror: "Mirror", message: str) -> bool:
    """The caller holds the vault's lock. A worker never commits, nor a command while `sage up` runs."""
    _send(home, edited_files(home, mirror))
    if WORKER in os.environ:
        return False
    with owning_history(mirror) as owner:
        if not owner:
            return False
        if (home.wiki / ".git").exists():
            # A bucket keeps no empty folder.
            (home.wiki / ".git" / "objects" / "pack").mkdir(parents=True, exist_ok=True)
        committed = history.commit_changes(home.wiki, message)
        _send_history(home, mirror)
        return committed
