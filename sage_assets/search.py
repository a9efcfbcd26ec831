"""Users' documents, and the search index."""

from dataclasses import asdict

import dagster as dg

from sage_core.knowledge.documents.library import record_documents
from sage_resources.platform import Sage


@dg.asset(group_name="ledger", kinds={"sqlite"}, deps=["context_bundle"])
def ledger_documents(sage: Sage) -> dg.MaterializeResult[None]:
    """The passages of the reports that users added, replayed from the archive's journal."""
    return dg.MaterializeResult(metadata=asdict(record_documents(sage.inputs, sage.ledger)))


@dg.asset(group_name="knowledge", kinds={"numpy", "onnx"}, deps=["ledger_episodes", ledger_documents])
def search_index(sage: Sage) -> dg.MaterializeResult[None]:
    """Words, vectors and entities of every episode. A search mends it too, so this only saves the wait."""
    from sage_core.knowledge.search.searcher import Searcher

    searcher = Searcher(sage.inputs, sage.ledger, offline=sage.offline)
    indexed = searcher.refresh()
    return dg.MaterializeResult(metadata={"dagster/row_count": indexed, "vectors": searcher.notice or "yes"})
