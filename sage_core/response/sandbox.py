"""The life of a speculative scenario, whether a person's what-if or a staged future."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from sage_core.contracts.brief import Brief, Status
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home, remove, write_text
from sage_core.contracts.scenario import Scenario
from sage_core.knowledge.ledger import Ledger
from sage_core.lake.inputs import Inputs
from sage_core.response.first_estimate import FirstEstimate
from sage_core.response.solutions import Kept, keep_solution, solution_path
from sage_core.response.staging.queue import future_path, staged_futures, waiting_futures


@dataclass(frozen=True)
class Entry:
    scenario_id: str
    kind: str
    day: date | None
    title: str


def status_of(scenario: Scenario) -> Status:
    return "counterfactual" if scenario.looking_back else "speculative"


def _scenario_path(home: Home, scenario_id: str) -> Path:
    return home.root / "scenarios" / f"{scenario_id}.json"


def save_scenario(inputs: Inputs, scenario: Scenario) -> str:
    """Keep a what-if for its sandbox run, and return its id."""
    scenario_id = scenario.scenario_id(inputs.bundle.digest)
    write_text(_scenario_path(inputs.home, scenario_id), scenario.model_dump_json())
    return scenario_id


def saved_scenario(inputs: Inputs, scenario_id: str) -> Scenario:
    path = _scenario_path(inputs.home, scenario_id)
    if future := staged_futures(inputs.home).get(scenario_id):
        scenario = future.scenario
    elif path.stem == scenario_id and path.is_file():
        scenario = Scenario.model_validate_json(path.read_bytes())
    else:
        raise BadInput(
            f"{scenario_id!r} is not a what-if or a staged future. Start one from sandbox_request; "
            "to remake a confirmed brief, materialise its day of confirmed_briefs"
        )
    if scenario.scenario_id(inputs.bundle.digest) != scenario_id:
        raise BadInput(f"{scenario_id} was saved under another bundle; start it again from sandbox_request")
    return scenario


def speculate(inputs: Inputs, ledger: Ledger, scenario: Scenario, run_id: str) -> Brief:
    """Solve it, and publish it to the sandbox if it passes its audits."""
    from sage_core.response.case import case_of
    from sage_core.response.chain import solve_case
    from sage_core.response.finish import finish
    from sage_core.response.publish import publish_speculative

    case = case_of(inputs.bundle, scenario)
    solution = solve_case(case)
    brief = finish(case, solution, status_of(scenario))
    if brief.sound:
        publish_speculative(ledger, brief)
        if scenario.staged:
            kept = Kept(solution=solution, staged_as=brief.scenario_id, staged_by_run=run_id)
            keep_solution(inputs.home, case.fingerprint, kept)
    return brief


def entries(ledger: Ledger) -> list[Entry]:
    """Everything in the sandbox: what-ifs, then each corridor's futures."""
    briefs = {each.scenario_id: each for each in ledger.briefs() if each.status != "confirmed"}
    futures, waiting = staged_futures(ledger.home), waiting_futures(ledger.home)
    found = [
        Entry(name, each.status, each.day, each.title) for name, each in briefs.items() if name not in futures
    ]
    for name, future in sorted(futures.items(), key=lambda item: (item[1].entity_id, item[1].day)):
        estimate = f"{future.entity_id}: {FirstEstimate(future.first_estimate_mbbl, future.estimate_basis)}"
        title = briefs[name].title if name in briefs else estimate
        found.append(Entry(name, "waiting" if name in waiting else "staged", future.day, title))
    return found


def one_of(known: Sequence[str], given: str, what: str) -> str:
    """An id, or the start of just one."""
    matches = [given] if given in known else [name for name in known if given and name.startswith(given)]
    if len(matches) > 1:
        raise BadInput(f"{given!r} could be any of {len(matches)}, such as {' and '.join(matches[:2])}")
    if not matches:
        raise BadInput(f"{given[:80]!r} is not {what}")
    return matches[0]


def discard(ledger: Ledger, scenario_id: str) -> None:
    """Remove one of `entries`. Notes that a person wrote on its page move to the vault's `recovered/`."""
    from sage_core.knowledge.wiki.sandbox import remove_sandbox_page

    home = ledger.home
    if future := staged_futures(home).get(scenario_id):
        remove(solution_path(home, future.fingerprint))
    remove_sandbox_page(home, scenario_id)
    remove(home.brief_page(scenario_id), _scenario_path(home, scenario_id))
    ledger.discard_speculative(scenario_id)
    remove(future_path(home, scenario_id))
