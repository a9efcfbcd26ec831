"""A what-if as a person asks for it, from the command line or the launchpad, and the forms they saved."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from sage_core.bundle.model import Bundle
from sage_core.contracts.bands import at_least
from sage_core.contracts.days import check_partition, now, parse_day
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home, remove, write_text
from sage_core.contracts.scenario import Known, Scenario
from sage_core.impact.assumptions import check_range
from sage_core.lake.inputs import Inputs
from sage_core.response.overrides import parse_overrides, with_overrides
from sage_core.response.whatif import build_scenario

# What a person may state in place of what was known, and the values that make sense.
_STATED = {"brent_usd_bbl": (1, 1000), "war_risk_usd_bbl": (0, 1000), "reserve_fill_share": (0, 1)}
_SHOCKS = {"close", "cut", "sanction", "outage", "preset", "days", "profile"}


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    close: list[str] = []
    cut: list[str] = []
    sanction: list[str] = []
    outage: list[str] = []
    preset: str | None = None
    days: int | None = None
    profile: str | None = None
    as_of: str | None = None
    brent_usd_bbl: float | None = None
    war_risk_usd_bbl: float | None = None
    reserve_fill_share: float | None = None
    overrides: list[str] = []

    def over(self, saved: "Form") -> "Form":
        """Each field that is filled in takes the place of the saved one."""
        return saved.model_copy(update=self.model_dump(exclude_defaults=True))


def _form_path(home: Home, name: str) -> Path:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name.lower()):
        raise BadInput(f"a what-if's name is up to 60 letters, digits, - and _, not {name[:80]!r}")
    return home.root / "saved" / f"{name.lower()}.json"


def saved_forms(home: Home) -> dict[str, Form]:
    paths = sorted(home.root.glob("saved/*.json"))
    return {path.stem: Form.model_validate_json(path.read_bytes()) for path in paths}


def saved_form(home: Home, name: str) -> Form:
    forms = saved_forms(home)
    if name.lower() not in forms:
        raise BadInput(f"no what-if is saved as {name[:80]!r}; this home has {', '.join(forms) or 'none'}")
    return forms[name.lower()]


def save_form(home: Home, name: str, form: Form) -> None:
    if saved_forms(home).get(name.lower(), form) != form:
        raise BadInput(f"another what-if is saved as {name}; discard it first, or choose another name")
    write_text(_form_path(home, name), form.model_dump_json(exclude_defaults=True))


def forget_form(home: Home, name: str) -> None:
    remove(_form_path(home, name))


def stated_scenario(bundle: Bundle, form: Form) -> Scenario:
    """All that the form says, checked. It begins on the form's day, by default today."""
    today = now().date()
    day = parse_day(form.as_of) if form.as_of else today
    check_partition(day)
    stated = form.model_dump(include=set(_STATED), exclude_none=True)
    for name, value in stated.items():
        check_range(name, value, *_STATED[name])
    overrides = parse_overrides(form.overrides)
    with_overrides(bundle, overrides)
    known = Known(**stated, stated=tuple(stated))
    scenario = build_scenario(bundle, known=known, **form.model_dump(include=_SHOCKS))
    return scenario.model_copy(update={"onset": day, "overrides": overrides, "looking_back": day < today})


def as_known(inputs: Inputs, scenario: Scenario) -> Scenario:
    """With Brent and corridor risk as they stood at the end of its day, where the home has them."""
    from sage_core.impact.learned import learned_on

    assert scenario.onset is not None
    known = scenario.known.model_copy(update={"learned": learned_on(inputs, scenario.onset)})
    caveats = list(_later_bundle(inputs.bundle, scenario.onset))
    if inputs.archive.feeds():
        from sage_core.risk.explain import rests_on_later_model, rests_on_revised_data
        from sage_core.risk.replay import replay

        entities, shocked = inputs.bundle.entities, {shock.entity_id for shock in scenario.shocks}
        risks = replay(inputs, scenario.onset)[scenario.onset]
        corridors = [risk for risk in risks if entities[risk.entity_id].type == "Corridor"]
        brent = known.brent_usd_bbl or next((risk.prices.brent_usd_bbl for risk in risks), None)
        scores = {risk.entity_id: risk.score for risk in corridors if risk.score is not None}
        known = known.model_copy(update={"brent_usd_bbl": brent, "corridor_risk": scores})
        caveats += [
            f"{entities[risk.entity_id].name} stood at {risk.band} risk on this day, but is open in this "
            "what-if; close it too to keep cargoes out of it."
            for risk in corridors
            if at_least(risk.band, "action") and risk.entity_id not in shocked
        ]
        if any(map(rests_on_revised_data, corridors)):
            caveats.append(
                "Corridor risk rests on traffic counts obtained later, which may have been revised."
            )
        if any(risk.scorer == "model" and rests_on_later_model(risk) for risk in corridors):
            caveats.append("Corridor risk comes from a model trained on data up to this day or later.")
    changes = {"known": known, "caveats": tuple(caveats), "synthetic": inputs.home.synthetic}
    return scenario.model_copy(update=changes)


def _later_bundle(bundle: Bundle, day: date) -> Iterator[str]:
    if day.year < (vintage := bundle.manifest.get("vintage", 0)):
        yield f"Suppliers, routes and refineries are those of {vintage}, which is later than this day."
