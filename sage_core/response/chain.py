"""The models in order: impact, procurement, reserve, and the impact again with the plan."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sage_core.bundle.model import Bundle
from sage_core.contracts.brief import Audit, Brief, Procurement, Reserve, Solution, Status, figures_digest
from sage_core.contracts.impact import Assumption
from sage_core.contracts.scenario import Scenario
from sage_core.impact.assess import assess, impact_assumptions
from sage_core.impact.assumptions import cite_param
from sage_core.impact.audit import audit_flows
from sage_core.impact.flows import Flows, simulate_flows
from sage_core.impact.network import Network
from sage_core.impact.outcome import timed
from sage_core.impact.relief import Relief
from sage_core.impact.tornado import tornado
from sage_core.response.case import Case, case_of
from sage_core.response.finish import finish
from sage_core.response.procurement import plan as procurement
from sage_core.response.recheck import audit_cargoes, audit_reserve
from sage_core.response.reserve import plan as reserve
from sage_core.response.stopwatch import compute_timings

STAGES = ("flows", "price", "ario", "tornado", "procurement", "reserve")


@dataclass(frozen=True)
class Plan:
    unaided: Flows
    procurement: Procurement
    reserve: Reserve
    relief: Relief


def make_plan(network: Network, scenario: Scenario, timings_ms: dict[str, float]) -> Plan:
    with timed(timings_ms, "flows"):
        unaided = simulate_flows(network, scenario)
    with timed(timings_ms, "procurement"):
        bought = procurement.procure(unaided, scenario)
    with timed(timings_ms, "reserve"):
        released = reserve.plan_reserve(unaided, bought.flows, scenario, bought.procurement.brent_usd_bbl)
    relief = replace(bought.flows.relief, draws=released.draws)
    return Plan(unaided, bought.procurement, released.reserve, relief)


def solve(bundle: Bundle, scenario: Scenario, status: Status) -> Brief:
    """The same bundle and scenario always give the same seal."""
    case = case_of(bundle, scenario)
    return finish(case, solve_case(case), status)


def solve_case(case: Case) -> Solution:
    bundle, network, scenario = case.bundle, case.network, case.modelled
    with compute_timings(STAGES) as timings:
        plan = make_plan(network, scenario, timings)
        impact = mitigated = assess(bundle, network, scenario, timings_ms=timings)
        if plan.relief != Relief():
            mitigated = assess(bundle, network, scenario, plan.relief, timings_ms=timings)
        with timed(timings, "tornado"):
            bars = tornado(bundle, network, scenario)
        audits, assumptions = _audits(network, scenario, plan), _assumptions(bundle, network, scenario)
    solution = Solution(
        impact=impact,
        procurement=plan.procurement,
        reserve=plan.reserve,
        mitigated=mitigated,
        tornado=bars,
        assumptions=assumptions,
        audits=audits,
        timings_ms={stage: round(spent, 1) for stage, spent in timings.items()},
    )
    return solution.model_copy(update={"figures_digest": figures_digest(solution)})


def _audits(network: Network, scenario: Scenario, plan: Plan) -> tuple[Audit, ...]:
    cases = {"impact": plan.unaided, "mitigated": simulate_flows(network, scenario, plan.relief)}
    of_flows = [
        Audit(
            name=f"{case}_{check.name}",
            passed=check.passed,
            worst_residual=round(check.worst_residual, 6),
            offending=tuple(f"{each.entity_id} on day {each.day}: {each.rule}" for each in check.offending),
        )
        for case, flows in cases.items()
        for check in audit_flows(flows)
    ]
    of_cargoes = audit_cargoes(plan.unaided, scenario, plan.procurement.cargoes)
    return (*of_flows, *of_cargoes, *audit_reserve(network, scenario, plan.reserve))


def _assumptions(bundle: Bundle, network: Network, scenario: Scenario) -> tuple[Assumption, ...]:
    listed = [
        *impact_assumptions(bundle, network, scenario),
        *_live_values(bundle, network, scenario),
        *(cite_param(bundle, name) for name in (*procurement.PARAMS, *reserve.PARAMS)),
    ]
    first_by_name: dict[str, Assumption] = {}
    for assumption in listed:
        first_by_name.setdefault(assumption.name, assumption)
    return tuple(first_by_name.values())


def _live_values(bundle: Bundle, network: Network, scenario: Scenario) -> Iterator[Assumption]:
    """What the scenario knew on the brief's day, or the bundle's default, labelled as such."""
    known, default = scenario.known, "A default: the scenario gives no value for the brief's day."

    def given(name: str, value: float | str, unit: str) -> Assumption:
        return Assumption(name=name, value=value, unit=unit, tier="real", source="Known on the brief's day")

    war_risk = cite_param(bundle, "war_risk_usd_bbl")
    if known.war_risk_usd_bbl is None:
        yield war_risk.model_copy(update={"note": f"{default} {war_risk.note}"})
    else:
        yield given(war_risk.name, known.war_risk_usd_bbl, war_risk.unit)
    if known.barred_suppliers:
        yield given("barred_suppliers", ", ".join(known.barred_suppliers), "")
    if known.reserve_fill_share is not None:
        yield given("reserve_fill_share", known.reserve_fill_share, "share of capacity")
        return
    for cavern in bundle.nodes("SPRCavern"):
        citation = bundle.citations[cavern.source]
        yield Assumption(
            name=f"{cavern.entity_id}_fill",
            value=cavern["current_fill_mmt"],
            unit="million tonnes",
            tier=cavern.tier,
            source=citation.label,
            url=citation.url,
            note=default,
        )
