"""Hashes of natural keys, so that a rerun writes the same ids."""

import hashlib
import json
from pathlib import Path

# `json.dumps` would build an encoder for each of a ledger's rows.
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)


def canonical_json(value: object) -> str:
    return _ENCODER.encode(value)


def digest(value: object) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stable_id(prefix: str, *natural_key: object) -> str:
    return f"{prefix}_{digest(natural_key)[:16]}"


def vessel_id(imo: str | int) -> str:
    return f"vessel_imo_{imo}"
