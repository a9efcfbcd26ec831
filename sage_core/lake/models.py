"""The SQL models of `dbt_like_sql`: one SELECT a file, under a YAML comment that declares its table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from sage_core.contracts.home import SHIPPED
from sage_core.contracts.tables import Column, Table
from sage_core.lake.engine import connect
from sage_core.lake.quality import RowTest

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Model:
    table: Table
    select: str
    tests: tuple[RowTest, ...]
    group: str
    plot: tuple[str, ...]  # the column that names a series and the column of its values, if any


def _read_model(path: Path) -> Model:
    comment, _, select = path.read_text(encoding="utf-8").partition("*/")
    header = yaml.load(comment.removeprefix("/*"), yaml.CSafeLoader)
    columns = tuple(Column(name, **column) for name, column in header["columns"].items())
    return Model(
        Table(path.stem, header["description"], columns, tuple(header["key"])),
        select.strip(),
        tuple(RowTest(name, **test) for name, test in header.get("tests", {}).items()),
        header.get("group", "tables"),
        tuple(header.get("plot", ())),
    )


@cache
def sql_models() -> dict[str, Model]:
    return {path.stem: _read_model(path) for path in sorted((SHIPPED / "dbt_like_sql").glob("*.sql"))}


def evaluate(model: Model, sources: "Mapping[str, str | pa.Table]") -> "pa.Table":
    """A model's rows in key order. Each source is a SELECT or a table in memory."""
    with connect() as connection:
        for name, source in sources.items():
            if isinstance(source, str):
                connection.execute(f"CREATE TEMP VIEW {name} AS {source}")
            else:
                connection.register(name, source)
        rows = connection.sql(model.select).order(", ".join(model.table.key)).to_arrow_table()
    return rows.cast(model.table.arrow_schema)
