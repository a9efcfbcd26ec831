"""The bundles that a home keeps in its archive, and the upgrades that led from one to the next."""

import shutil
from datetime import date
from pathlib import Path

from sage_core.bundle.files import content_digest, list_files
from sage_core.bundle.report import Report
from sage_core.contracts.errors import SageError
from sage_core.contracts.home import replacing
from sage_core.contracts.records import Record, read_record


def _shelf(root: Path) -> Path:
    return root / "archive" / "bundles"


def files_digest(folder: Path) -> str:
    """Unlike a bundle's own digest, it leaves out what the bundle borrows from the shipped one."""
    return content_digest(list_files(folder, Report()))


def kept_folder(root: Path, digest: str) -> Path:
    return _shelf(root) / digest[:16]


def keep(root: Path, folder: Path) -> str:
    """Copy a bundle into the archive, and give the digest of its files."""
    files = list_files(folder, Report())
    digest = content_digest(files)
    kept = kept_folder(root, digest)
    if files_digest(kept) != digest:
        for name, path in files.items():
            with replacing(kept / name, durable=True) as scratch:
                shutil.copyfile(path, scratch)
        if files_digest(kept) != digest:
            raise SageError(f"{folder} changed while it was being read; try again")
    return digest


def upgrade_path(root: Path, number: int) -> Path:
    return _shelf(root) / "upgrades" / f"{number:04}.json"


def upgrade_records(root: Path) -> list[Record]:
    """The oldest first."""
    return [read_record(path) for path in sorted(upgrade_path(root, 1).parent.glob("[0-9]*.json"))]


def successor(root: Path, chosen: Path | None) -> Path | None:
    """The bundle of the home's last upgrade, unless the user chose one that it never upgraded from."""
    records = upgrade_records(root)
    if not records:
        return None
    replaced = {record[side] for record in records for side in ("old_files", "new_files")}
    if chosen and files_digest(chosen) not in replaced:
        return None
    return kept_folder(root, records[-1]["new_files"])


def editions(root: Path, digest: str) -> list[tuple[date, str]]:
    """Each bundle digest with the day from which it has been in force, the one given being the last."""
    records = upgrade_records(root)
    if not records or records[-1]["new_digest"] != digest:
        return [(date.min, digest)]
    later = [(date.fromisoformat(record["upgraded_at"][:10]), record["new_digest"]) for record in records]
    return [(date.min, records[0]["old_digest"]), *later]
