"""What goes into the ledger, and what an as-of query gives back."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from sage_core.contracts.episode import Episode
from sage_core.contracts.signal import TriagedSignal

# Stated by a source, worked out from what was stated, or merely possible.
Level = Literal["FACT", "INFERENCE", "HYPOTHESIS"]
OFFICIAL, UNVERIFIED = 0, 3  # the ends of the scale of source tiers
OWN_WORK = 2  # the tier of what SAGE computes

# A subject has one object at a time under these, so a newer claim supersedes the older one.
SINGLE_VALUED = frozenset({"RISK_STATE", "NAMED", "USES_MMSI", "FLAGGED_IN"})
# The object of these is a plain value; that of any other relation is an entity's id.
PLAIN_VALUED = frozenset({"NAMED", "USES_MMSI", "FLAGGED_IN"})


class Entity(BaseModel):
    """A node. Of several descriptions of one id, the newest available stands."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    entity_id: str
    type: str
    name: str
    attributes: dict[str, Any] = Field(default_factory=dict)
    available_at: AwareDatetime
    source: str


class _Edge(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    subject: str
    relation: str
    object: str = Field(description="An entity id, or a plain value such as a ship's name.")
    attributes: dict[str, Any] = Field(default_factory=dict)
    valid_at: AwareDatetime
    available_at: AwareDatetime
    source: str = Field(description="A signal id, a scenario id, a bundle's citation key or a model's name.")
    variant: str = Field(
        default="", description="Tells apart edges that join one pair at once: a grade, say."
    )
    level: Level = "FACT"
    source_tier: int = Field(default=UNVERIFIED, ge=OFFICIAL, le=UNVERIFIED)
    evidence: str | None = Field(default=None, description="The words or row that it rests on.")
    raw_sha256: str | None = Field(default=None, description="The archived file that first showed them.")


class Claim(_Edge):
    """That something holds, or stops holding, from `valid_at`. Intervals are derived from claims."""

    holds: bool = True


class Fact(_Edge):
    fact_id: str
    invalid_at: AwareDatetime | None
    ingested_at: AwareDatetime

    @property
    def figure(self) -> float | None:
        """Its chief number, if it has one."""
        figures = map(self.attributes.get, ("throughput_share_pct", "volume_mbpd", "score"))
        return next((figure for figure in figures if figure is not None), None)


@dataclass
class Knowledge:
    """What one producer learned. Each item belongs to the day of its `available_at`."""

    entities: list[Entity] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    signals: list[TriagedSignal] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)


@dataclass(frozen=True)
class Recorded:
    """How many items one write added, found as they were, and withdrew."""

    added: int = 0
    unchanged: int = 0
    withdrawn: int = 0


@dataclass(frozen=True)
class Head:
    """Where a ledger stands. The receipt tells a restored ledger from the original at one revision."""

    ledger_id: str
    revision: int
    receipt: str


@dataclass(frozen=True)
class BriefSummary:
    scenario_id: str
    status: str
    day: date | None
    title: str
    seal: str
