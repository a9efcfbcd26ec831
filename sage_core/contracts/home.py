"""SAGE_HOME: where each kind of state lives."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sage_core.contracts.cluster.settings import BUCKET, DATABASE, cluster_settings
from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.leftovers import flush, in_use, scratch_folder
from sage_core.contracts.writes import note_write

if TYPE_CHECKING:
    from sage_core.contracts.cluster.mirror import Mirror

FORMAT_VERSION = 1
_MARKER = "home.json"
# While this file is in a home, no other command opens it.
RESTORING = "restoring"

# `bundles`, `dbt_like_sql` and `wiki` sit beside the packages, in a checkout and in the wheel alike.
SHIPPED = Path(__file__).resolve().parents[2]


def default_root() -> Path:
    return Path(os.environ.get("SAGE_HOME") or "~/.sage").expanduser().resolve()


def _mirror_of(path: Path) -> "Mirror | None":
    """In a cluster, what keeps the home that holds `path` in step with the other nodes."""
    settings = cluster_settings()
    if not settings or not path.is_relative_to(root := default_root()):
        return None
    if not (root / _MARKER).exists() or "cluster" not in _read_marker(root):
        return None
    from sage_core.contracts.cluster.mirror import Mirror

    return Mirror(root, settings)


def put_in_place(files: Mapping[Path, Path | None], *, durable: bool = False) -> None:
    """Move each source to its path within one home, in order. A path whose source is None is removed.

    `durable` files outlast a power cut. In a cluster, every node can read the change once this returns.
    """
    mirror = _mirror_of(next(iter(files))) if files else None
    shared = {path: source for path, source in files.items() if mirror and mirror.shares(path)}
    written = [path for path, source in files.items() if source]
    if durable:
        flush(*filter(None, files.values()))
    if mirror and shared:
        mirror.write(shared)
    for path, source in files.items():
        if path in shared:
            continue
        if source:
            path.parent.mkdir(parents=True, exist_ok=True)
            source.replace(path)
        else:
            path.unlink(missing_ok=True)
    if durable:
        flush(*{path.parent for path in written})
    for path in written:
        note_write("file", path)


def remove(*paths: Path) -> None:
    """From every node, if they exist."""
    put_in_place(dict.fromkeys(paths))


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """A scratch path that takes the place of `path` in one step, if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    with in_use(path.parent):
        try:
            yield scratch
            put_in_place({path: scratch}, durable=durable)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, durable: bool = False) -> None:
    """As UTF-8, in one step."""
    with replacing(path, durable=durable) as scratch:
        scratch.write_text(text, encoding="utf-8")


def locked(path: Path) -> AbstractContextManager[object]:
    """A lock, named by a path in a home, against every process on every node."""
    if mirror := _mirror_of(path):
        return mirror.lock(mirror.name_of(path))
    from filelock import FileLock

    return FileLock(path)


def _read_marker(root: Path) -> dict[str, Any]:
    with suppress(ValueError):
        stored = json.loads((root / _MARKER).read_bytes())
        if isinstance(stored, dict) and isinstance(stored.get("format"), int):
            return stored
    raise SageError(
        f'{root / _MARKER} is damaged; write {{"format": {FORMAT_VERSION}, "synthetic": false}} to it, '
        "or restore a backup"
    )


def _refuse_newer(what: object, format_version: int) -> None:
    if format_version > FORMAT_VERSION:
        raise BadInput(f"{what} was written by a newer SAGE (format {format_version}); upgrade SAGE")


def _cluster_of(root: Path) -> str | None:
    """Only SAGE_HOME is shared: an exercise's home and temporary ones stay on their machine."""
    settings = cluster_settings()
    if not settings or root != default_root():
        return None
    from sage_core.contracts.cluster.mirror import Mirror

    head = Mirror(root, settings).join(FORMAT_VERSION)
    _refuse_newer("this cluster", head.format)
    return head.cluster


def _check_membership(root: Path, belongs_to: str | None, configured: str | None) -> None:
    if belongs_to == configured:
        return
    if not configured:
        raise BadInput(
            f"{root} is a node of a cluster; name it in SAGE_HOME, and set {DATABASE} and {BUCKET}"
        )
    whose = "another cluster's" if belongs_to else "a single machine's"
    raise BadInput(f"{root} is {whose} home; give this node an empty SAGE_HOME, and restore a backup there")


@dataclass(frozen=True)
class Home:
    root: Path
    synthetic: bool = False

    @classmethod
    def open(cls, root: Path | None = None, *, synthetic: bool = False) -> "Home":
        """Open a home, creating it on first use. `synthetic` is fixed when it is created.

        On a node of a cluster this also fetches what the others wrote, so a server opens it for each request.
        """
        root = root or default_root()
        if root.is_file():
            raise BadInput(f"SAGE_HOME must be a folder, but {root} is a file")
        exists = (root / _MARKER).exists()
        new: dict[str, Any] = {"format": FORMAT_VERSION, "synthetic": synthetic}
        stored = _read_marker(root) if exists else new
        _refuse_newer(root, stored["format"])
        cluster = None if stored.get("synthetic") else _cluster_of(root)
        if not exists:
            write_text(
                root / _MARKER, json.dumps(stored | ({"cluster": cluster} if cluster else {})), durable=True
            )
            stored = _read_marker(root)
        if synthetic and not stored.get("synthetic"):
            raise BadInput(f"{root} is a home for real data, which synthetic data never shares")
        _check_membership(root, stored.get("cluster"), cluster)
        home = cls(root, bool(stored.get("synthetic")))
        home.refresh()
        if (root / RESTORING).exists():
            raise SageError(f"a restore into {root} was interrupted; run `sage restore` again")
        return home

    @property
    def mirror(self) -> "Mirror | None":
        """None on a single machine."""
        mirror = _mirror_of(self.root)
        return mirror if mirror and mirror.root == self.root else None

    def refresh(self) -> None:
        """Fetch what other nodes wrote. It costs one query if there is nothing, and none on one machine."""
        if mirror := self.mirror:
            mirror.refresh()

    @property
    def archive(self) -> Path:
        return self.root / "archive"

    @property
    def lake(self) -> Path:
        return self.root / "lake"

    @property
    def ledger(self) -> Path:
        return self.root / "ledger.sqlite"

    @property
    def wiki(self) -> Path:
        return self.root / "wiki"

    def brief_page(self, scenario_id: str) -> Path:
        return self.root / "briefs" / f"{scenario_id}.html"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    @property
    def cache(self) -> Path:
        """Safe to delete: everything in it is recomputed from the archive."""
        return self.root / "cache"

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the home's own disk, so that its files can be moved in atomically."""
        self.cache.mkdir(exist_ok=True)
        with scratch_folder(self.cache) as folder:
            yield folder
