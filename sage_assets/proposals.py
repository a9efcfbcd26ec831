"""What waits for approval, and what was approved."""

from collections import Counter
from typing import get_args

import dagster as dg

from sage_core.contracts.proposal import Status
from sage_core.knowledge.gate.found import record_found
from sage_core.knowledge.gate.queue import disagreements, proposals
from sage_core.upkeep.review import record_learned
from sage_resources.platform import Sage


@dg.asset(
    group_name="ledger",
    kinds={"sqlite"},
    deps=["context_bundle", "raw_news__headlines", "core_gdelt__coverage", "out_sanctions__proposals"],
)
def ledger_proposals(sage: Sage) -> dg.MaterializeResult[None]:
    """Shares read from headlines and names matched on lists, queued for `sage review`; and learned facts."""
    inputs = sage.inputs
    record_found(inputs, sage.ledger)
    learned = record_learned(inputs, sage.ledger)
    statuses = Counter(each.status for each in proposals(inputs))
    return dg.MaterializeResult(
        metadata={
            **{status: statuses[status] for status in get_args(Status)},
            "disagreements": len(disagreements(inputs)),
            "learned_rows": learned.added + learned.unchanged,
        }
    )
