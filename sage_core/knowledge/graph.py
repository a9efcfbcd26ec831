"""Keeps Neo4j in step with the ledger. The ledger is the record; the graph can always be rebuilt from it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import neo4j
import sqlalchemy as sa
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable

from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.home import locked
from sage_core.contracts.knowledge import Head
from sage_core.contracts.writes import note_write
from sage_core.knowledge import graph_rows, queries, receipts
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.schema import LIVE, claims, entities
from sage_core.knowledge.writing import batches

BATCH = 2000
CONNECT_SECONDS = 5


@dataclass(frozen=True)
class GraphSettings:
    uri: str = field(repr=False)
    user: str = "neo4j"
    password: str = field(default="", repr=False)
    database: str | None = None


@dataclass
class Synced:
    nodes: int = 0
    edges: int = 0
    withdrawn: int = 0
    rebuilt: bool = False


def sync_graph(ledger: Ledger, settings: GraphSettings) -> Synced:
    """Send what changed since the cursor kept in Neo4j. It moves last, so a broken run is repeated."""
    with (
        locked(ledger.home.root / "graph.lock"),
        graph_session(settings) as graph,
        ledger.engine.connect() as connection,
    ):
        head = receipts.read_head(connection)
        cursor = _cursor(graph, connection, head.ledger_id, ledger.home.synthetic)
        synced = _send_changes(graph, connection, cursor)
        if cursor and _lacks_something(graph, connection):
            synced = _send_changes(graph, connection, 0)
        _move_cursor(graph, head.revision, head.receipt)
    return synced


@contextmanager
def graph_session(settings: GraphSettings) -> Iterator[neo4j.Session]:
    """A session whose failures are one line, with no credentials in it."""
    try:
        parts = urlsplit(settings.uri)
        address = f"{parts.hostname}:{parts.port or 7687}"
        if "@" in settings.uri or not parts.hostname or not parts.scheme.startswith(("bolt", "neo4j")):
            raise ValueError
        driver = neo4j.GraphDatabase.driver(
            settings.uri,
            auth=(settings.user, settings.password),
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=2 * CONNECT_SECONDS,
            max_transaction_retry_time=CONNECT_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (ValueError, DriverError):
        raise BadInput("NEO4J_URI must look like bolt://host:7687, with no user or password in it") from None
    try:
        with driver, driver.session(database=settings.database) as session:
            try:
                driver.verify_connectivity()
            except ValueError as error:  # how the driver reports a DNS failure that a retry would not mend
                raise ServiceUnavailable(str(error)) from None
            note_write("neo4j", address)
            yield session
    except AuthError:
        raise SageError(
            f"Neo4j at {address} refused the login; check NEO4J_USER and NEO4J_PASSWORD"
        ) from None
    except (DriverError, Neo4jError) as error:
        cause = " ".join(str(getattr(error, "message", None) or error).split())[:200]
        raise SageError(f"Neo4j at {address} failed, and the next sync will catch up: {cause}") from None


def _cursor(graph: neo4j.Session, connection: sa.Connection, ledger_id: str, synthetic: bool) -> int:
    """Claim the database for this ledger. Gives the revision it has reached, or 0 if it must be rebuilt."""
    for label in ("Sage", "SageMirror"):
        graph.run(f"CREATE CONSTRAINT {label} IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE").consume()
    mirror = graph.run(
        "MERGE (m:SageMirror {id: 'mirror'}) "
        "ON CREATE SET m.ledger_id = $ledger_id, m.synthetic = $synthetic, m.revision = 0 RETURN m",
        ledger_id=ledger_id,
        synthetic=synthetic,
    ).single(strict=True)["m"]
    if mirror["ledger_id"] != ledger_id:
        raise SageError(
            f"this Neo4j database mirrors another home, of {'synthetic' if mirror['synthetic'] else 'real'} "
            "data; use another database, or hand this one over with the Cypher MATCH (m:SageMirror) DELETE m"
        )
    reached = Head(ledger_id, mirror["revision"], mirror["receipt"])
    return reached.revision if receipts.passed_through(connection, reached) else 0


def _move_cursor(graph: neo4j.Session, revision: int, receipt: str | None) -> None:
    query = "MATCH (m:SageMirror) SET m.revision = $revision, m.receipt = $receipt"
    graph.run(query, revision=revision, receipt=receipt).consume()


def _lacks_something(graph: neo4j.Session, connection: sa.Connection) -> bool:
    """Whether someone deleted nodes or edges and left the cursor."""
    expected = {
        "MATCH (:Sage)-[r]->() RETURN count(r)": sa.select(sa.func.count()).where(LIVE, claims.c.holds),
        "MATCH (n:Sage) RETURN count(n.type)": sa.select(
            sa.func.count(entities.c.entity_id.distinct())
        ).where(LIVE),
    }
    return any(
        graph.run(cypher).single(strict=True)[0] < connection.scalar(query)
        for cypher, query in expected.items()
    )


def _send_changes(graph: neo4j.Session, connection: sa.Connection, cursor: int) -> Synced:
    synced = Synced(rebuilt=cursor == 0)
    if synced.rebuilt:
        _clear(graph)
    synced.nodes = _send_nodes(graph, connection, cursor)
    changed = sa.select(claims).where(claims.c.revision > cursor, claims.c.holds, *([] if cursor else [LIVE]))
    for relation in connection.scalars(changed.with_only_columns(claims.c.relation).distinct()).all():
        graph.run(graph_rows.edge_index(relation)).consume()
    # The server writes one batch while the next is made. They go in order of revision, so that a fact
    # that was withdrawn and then said again ends up live.
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(lambda: None)
        for batch in connection.execute(changed.order_by(claims.c.revision)).mappings().partitions(BATCH):
            statements = graph_rows.edge_statements(batch, replacing=not synced.rebuilt)
            written.result()
            written = writer.submit(graph.execute_write, _run_all, statements)
            withdrawn = sum(row["withdrawn_at"] is not None for row in batch)
            synced.withdrawn += withdrawn
            synced.edges += len(batch) - withdrawn
        written.result()
    graph.run("MATCH (n:Sage) WHERE n.type IS NULL AND NOT (n)--() DELETE n").consume()
    return synced


def _clear(graph: neo4j.Session) -> None:
    """Remove what the mirror wrote. A user's own edges stay, and so do the nodes they hang on."""
    _move_cursor(graph, 0, None)
    graph.run(
        "MATCH (:Sage)-[r]->() WHERE r.fact_id IS NOT NULL CALL (r) { DELETE r } IN TRANSACTIONS"
    ).consume()
    for batch in batches(graph.run("MATCH (n:Sage) RETURN n.id").value()):
        graph.run(graph_rows.UPSERT_NODES, rows=[graph_rows.node_row(name, None) for name in batch]).consume()


def _send_nodes(graph: neo4j.Session, connection: sa.Connection, cursor: int) -> int:
    changed = connection.scalars(
        sa.select(entities.c.entity_id).where(entities.c.revision > cursor).distinct()
    ).all()
    for batch in batches(changed):
        found = queries.current_entities(connection, entities.c.entity_id.in_(batch))
        current = {row["entity_id"]: row for row in found}
        rows = [graph_rows.node_row(entity_id, current.get(entity_id)) for entity_id in batch]
        graph.run(graph_rows.UPSERT_NODES, rows=rows).consume()
    return len(changed)


def _run_all(transaction: neo4j.ManagedTransaction, statements: Sequence[graph_rows.Statement]) -> None:
    for cypher, rows in statements:
        transaction.run(cypher, rows=rows).consume()
