"""How a solved brief reaches its readers."""

from pathlib import Path

from sage_core.contracts.brief import Brief
from sage_core.contracts.home import Home, write_text
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.wiki.sandbox import write_sandbox_page
from sage_core.response.report.page import brief_html


def write_html(home: Home, brief: Brief) -> Path:
    path = home.brief_page(brief.scenario_id)
    write_text(path, brief_html(brief))
    return path


def publish_speculative(ledger: Ledger, brief: Brief) -> None:
    write_html(ledger.home, brief)
    write_sandbox_page(ledger.home, brief)
    ledger.save_speculative(brief)
