"""The tables that follow from where terminals and ports lie: routes, EXPORTS_VIA and FEEDS."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sage_core.bundle.balance import port_intakes_mbpd
from sage_core.bundle.drafts import Draft, Record
from sage_core.bundle.drawing import lanes_geojson
from sage_core.bundle.irregular import INTAKE_SHARE
from sage_core.bundle.legs import LEGS_FILE
from sage_core.bundle.loader import inspect_bundle
from sage_core.bundle.manifest import MANIFEST
from sage_core.bundle.model import Bundle, Node
from sage_core.bundle.sea_lanes import Point, ways
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import write_text

ROUTE_SOURCE, EXPOSURE_SOURCE = "DERIVED-route", "EST-exposure"
_EDGE_VALUES = {"EXPORTS_VIA": "volume_mbpd", "FEEDS": INTAKE_SHARE}
ROUTE_COLUMNS: tuple[str, ...] = ("terminal_id", "port_id", "via", "via_nm", "distance_nm", "tier", "source")


def _place(node: Node) -> Point:
    if node.get("location_lat") is None or node.get("location_lon") is None:
        raise BadInput(f"{node.file}:{node.line}: {node.entity_id} needs location_lat and location_lon")
    return node["location_lon"], node["location_lat"]


def route_rows(bundle: Bundle, terminals: list[Node], ports: list[Node]) -> Iterator[Record]:
    for terminal in terminals:
        for port in ports:
            for way in ways(_place(terminal), _place(port)):
                marks = {name: miles for name, miles in way.marks.items() if name in bundle.entities}
                via, via_nm = ";".join(marks), ";".join(f"{miles:.0f}" for miles in marks.values())
                cells = (terminal.entity_id, port.entity_id, via, via_nm, str(max(round(way.miles), 1)))
                yield dict(zip(ROUTE_COLUMNS, (*cells, "derived", ROUTE_SOURCE), strict=True))


def edge_columns(column: str) -> tuple[str, ...]:
    return "src_entity_id", "dst_entity_id", column, "tier", "source", "as_of", "notes"


def edge_record(src: str, dst: str, column: str, value: float, source: str, as_of: str) -> Record:
    cells = src, dst, f"{round(value, 4):g}", "estimated", source, as_of, ""
    return dict(zip(edge_columns(column), cells, strict=True))


def corridor_edges(
    bundle: Bundle, routes: Iterable[Record], loads: Sequence[Mapping[str, Any]]
) -> dict[str, list[Record]]:
    """EXPORTS_VIA and FEEDS, when every port takes the same mix of crudes by the shortest way."""
    longest_first = sorted(routes, key=lambda row: -float(row["distance_nm"]))
    normal = {(row["terminal_id"], row["port_id"]): row["via"].split(";") for row in longest_first}
    intakes = {port: mbpd for port, mbpd in port_intakes_mbpd(bundle).items() if mbpd > 0}
    total = sum(float(load["volume_mbpd"]) for load in loads) or 1.0
    values: dict[str, dict[tuple[str, str], float]] = {kind: defaultdict(float) for kind in _EDGE_VALUES}
    for load in loads:
        volume = float(load["volume_mbpd"])
        for port, intake in intakes.items():
            for corridor in filter(None, normal[load["dst_entity_id"], port]):
                share = intake / sum(intakes.values())
                values["EXPORTS_VIA"][load["src_entity_id"], corridor] += volume * share
                values["FEEDS"][corridor, port] += volume / total
    as_of = max((str(load.get("as_of", "")) for load in loads), default="")
    return {
        kind: [
            edge_record(*ends, column, value, EXPOSURE_SOURCE, as_of) for ends, value in values[kind].items()
        ]
        for kind, column in _EDGE_VALUES.items()
    }


def _listed_file(bundle: Bundle, section: str, key: str, kind: str) -> str:
    files = [entry["file"] for entry in bundle.manifest.get(section) or () if entry[key] == kind]
    if len(files) != 1:
        raise BadInput(f"the manifest must list exactly one file for {kind} under {section}")
    return str(files[0])


def derive_routes(folder: Path) -> dict[str, int]:
    """Rewrite the three tables and the lines of the map, and give the rows of each table."""
    bundle, report = inspect_bundle(folder)
    if bundle is None:
        raise BadInput(str(report.errors[0]))
    # Faults in rows may be the very routes that are missing; those of a whole file would lose its places.
    if faults := [fault for fault in report.errors if fault.file == MANIFEST or fault.row is None]:
        raise BadInput(str(faults[0]))
    found = route_rows(bundle, bundle.nodes("Terminal"), bundle.nodes("Port"))
    # Ways that differ only by a corridor that this bundle lacks are one way.
    distinct: dict[tuple[str, ...], Record] = {}
    for row in found:
        distinct.setdefault((row["terminal_id"], row["port_id"], row["via"]), row)
    routes = list(distinct.values())
    tables = {_listed_file(bundle, "tables", "name", "routes"): (routes, ROUTE_COLUMNS)}
    for kind, rows in corridor_edges(
        bundle, routes, [load.cells for load in bundle.edges("LOADS_AT")]
    ).items():
        tables[_listed_file(bundle, "edges", "type", kind)] = rows, edge_columns(_EDGE_VALUES[kind])
    terminals, ports = (list(map(_place, bundle.nodes(kind))) for kind in ("Terminal", "Port"))
    sailed = [way for terminal in terminals for port in ports for way in ways(terminal, port)]
    write_text(folder / LEGS_FILE, lanes_geojson(sailed))
    for name, (rows, columns) in tables.items():
        Draft(folder).write(name, rows, columns)
    return {name: len(rows) for name, (rows, _) in tables.items()}
