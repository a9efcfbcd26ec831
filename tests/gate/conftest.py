import pytest

from sage_core.knowledge.ledger import Ledger


@pytest.fixture
def ledger(home):
    ledger = Ledger(home)
    yield ledger
    ledger.close()
