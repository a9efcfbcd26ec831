"""Solutions kept by fingerprint, for as long as the code that computed them is unchanged."""

import shutil
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel, ValidationError

from sage_core.contracts.brief import Solution
from sage_core.contracts.home import Home, remove, write_text
from sage_core.contracts.ids import digest
from sage_core.signals.code_version import code_version

_LIBRARIES = ("numpy", "numba", "ortools")


class Kept(BaseModel):
    solution: Solution
    staged_as: str | None = None  # the speculative brief, if it was solved ahead of a crossing
    staged_by_run: str | None = None


@cache
def models_version() -> str:
    return digest([code_version(), *map(version, _LIBRARIES)])[:16]


def solution_path(home: Home, fingerprint: str) -> Path:
    return home.cache / "solutions" / models_version() / f"{fingerprint}.json"


def kept_solution(home: Home, fingerprint: str) -> Kept | None:
    try:
        return Kept.model_validate_json(solution_path(home, fingerprint).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def keep_solution(home: Home, fingerprint: str, kept: Kept) -> None:
    write_text(solution_path(home, fingerprint), kept.model_dump_json())


def drop_other_versions(home: Home) -> None:
    for folder in (home.cache / "solutions").glob("*"):
        if folder.name != models_version():
            remove(*folder.glob("*.json"))
            shutil.rmtree(folder, ignore_errors=True)
