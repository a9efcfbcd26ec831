"""The futures that are staged now: waiting for their run, or solved and ready to promote."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sage_core.contracts.futures import Future
from sage_core.contracts.home import Home, locked, write_text
from sage_core.lake.inputs import Inputs
from sage_core.response.solutions import solution_path


def future_path(home: Home, scenario_id: str) -> Path:
    return home.root / "staged" / f"{scenario_id}.json"


def staged_futures(home: Home) -> dict[str, Future]:
    """By scenario id, in the order of their runs: every corridor's likeliest first."""
    found = {}
    for path in future_path(home, "").parent.glob("*.json"):
        with suppress(FileNotFoundError):  # it expired just now
            found[path.stem] = Future.model_validate_json(path.read_bytes())
    return dict(sorted(found.items(), key=lambda item: (item[1].rank, item[0])))


def waiting_futures(home: Home) -> dict[str, Future]:
    futures = staged_futures(home).items()
    return {name: each for name, each in futures if not solution_path(home, each.fingerprint).exists()}


def enqueue(inputs: Inputs, futures: Iterable[Future]) -> None:
    """A future that is staged already keeps its id, whatever day asks for it again."""
    home = inputs.home
    with locked(home.root / "staged.lock"):
        held = {future.fingerprint for future in staged_futures(home).values()}
        for future in futures:
            if future.fingerprint not in held:
                held.add(future.fingerprint)
                write_text(
                    future_path(home, future.scenario.scenario_id(inputs.bundle.digest)),
                    future.model_dump_json(),
                )
