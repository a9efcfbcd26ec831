"""The procurement problem as plain numbers: what each port needs, and every way to bring it crude."""

from dataclasses import dataclass
from typing import Literal

from sage_core.impact.parts import Floats, Ints, Offer, Pipeline, Route

BLEND_LIMITS = ("api_min", "api_max", "sulfur_max")

# Barrels below this are rounding error.
TOLERANCE_MBBL = 1e-6


@dataclass(frozen=True)
class Vessel:
    name: str
    cargo_mbbl: float
    freight_usd_bbl: float


@dataclass(frozen=True)
class Limit:
    """Something that lanes share, and that allows so many more barrels each day."""

    kind: Literal["availability", "pipeline"]
    entity_id: str
    label: str
    accrued: Floats  # by day: the most that can have been loaded by then


@dataclass(frozen=True)
class Source:
    """An offer, lifted at its own terminal or at the far end of a pipeline."""

    offer: Offer
    pipeline: Pipeline | None
    terminal: int
    limits: tuple[int, ...]  # positions in Market.limits
    load_days: Ints  # in order; those on which the supplier may be paid and a ship can be there
    crude_usd_bbl: float
    grade_fit: float


@dataclass(frozen=True)
class Lane:
    """A source's crude, to one port by one route."""

    source: Source
    route: Route
    load_days: Ints
    vessels: tuple[Vessel, ...]  # those that fit, the cheapest a barrel first
    risk: float
    war_risk_usd_bbl: float
    blend_excess: tuple[float, ...]  # how far a barrel is beyond each of the port's BLEND_LIMITS

    def landed_usd_bbl(self, vessel: Vessel) -> float:
        return self.source.crude_usd_bbl + self.war_risk_usd_bbl + vessel.freight_usd_bbl


@dataclass(frozen=True)
class Market:
    """Arrays are port by day."""

    need: Floats  # mb/d that fail to arrive
    deep_need: Floats  # the part of `need` that is dearest to go without
    berth: Floats  # mb/d more that the port could land
    blend_room: Floats  # by blend limit as well: the excess that the rest of the crude can absorb
    shortage_usd_bbl: float
    deep_shortage_usd_bbl: float
    lanes: tuple[Lane, ...]
    limits: tuple[Limit, ...]


@dataclass(frozen=True)
class Slot:
    """A lane's cargoes that arrive in one period."""

    lane: Lane
    period: int
    load_days: Ints
    deadline: int  # the last of them
    available_mbbl: float  # by the deadline, if no other slot takes any
    vessels: tuple[Vessel, ...]  # those of the lane that this much can fill


# One integer variable: how many ships of a class sail in a slot.
Column = tuple[Slot, Vessel]


@dataclass(frozen=True)
class Shipment:
    lane: Lane
    vessel: Vessel
    load_day: int

    @property
    def arrival_day(self) -> int:
        return self.load_day + self.lane.route.days
