"""The newest backtest, training run and scoreboard, kept as files so that reading them is quick."""

from datetime import datetime
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from sage_core.contracts.home import Home, write_text

Report = TypeVar("Report", bound=BaseModel)


def report_path(home: Home, kind: type[BaseModel], suffix: str = "json") -> Path:
    return home.reports / f"{kind.__name__.lower()}.{suffix}"


def save_report(home: Home, report: BaseModel, page: str | None = None) -> None:
    write_text(report_path(home, type(report)), report.model_dump_json(indent=1))
    if page is not None:
        write_text(report_path(home, type(report), "html"), page)


def read_report(home: Home, kind: type[Report], known_at: datetime | None = None) -> Report | None:
    path = report_path(home, kind)
    if not path.exists() or (known_at and known_at.timestamp() < path.stat().st_mtime):
        return None
    return kind.model_validate_json(path.read_bytes())
