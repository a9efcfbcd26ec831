"""Brings what is staged into line with a day's fan."""

from collections.abc import Container
from contextlib import closing
from datetime import date

from sage_core.knowledge.ledger import Ledger
from sage_core.response.sandbox import discard
from sage_core.response.solutions import drop_other_versions
from sage_core.response.staging.fan import Fans
from sage_core.response.staging.queue import enqueue, staged_futures, waiting_futures


def restage(fans: Fans, day: date, being_solved: Container[str | None] = ()) -> list[str]:
    """Queue the fan's new futures. Gives the ids that expired, or left the fan before their run."""
    home, wanted = fans.inputs.home, {future.fingerprint for future in fans.on(day)}
    staged, waiting = staged_futures(home), waiting_futures(home)
    unexpired = fans.unexpired(day) if staged else set()
    gone = [
        name
        for name, future in staged.items()
        if name not in being_solved and future.fingerprint not in (wanted if name in waiting else unexpired)
    ]
    with closing(Ledger(home)) as ledger:
        for name in gone:
            discard(ledger, name)
    drop_other_versions(home)
    enqueue(fans.inputs, fans.on(day))
    return gone
