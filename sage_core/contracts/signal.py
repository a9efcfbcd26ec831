"""What every detector emits, and what triage adds to it."""

from collections.abc import Iterable
from typing import Any, Literal, Self, TypeVar

from pydantic import AwareDatetime, Field, model_validator

from sage_core.contracts.frozen import Frozen

Source = Literal["ais", "news", "price", "sanctions"]
# `wait` holds text back while the embedding model is missing.
Route = Literal["synthesize", "extract", "store", "drop", "wait"]


class NormalizedSignal(Frozen):
    """One thing worth noticing. It belongs to the partition of the day it became available."""

    signal_id: str = Field(description="Hash of the signal's natural key.")
    source: Source
    kind: str
    observed_at: AwareDatetime
    available_at: AwareDatetime = Field(description="When its newest evidence became available.")
    entity_refs: tuple[str, ...]
    summary: str = Field(description="One plain sentence. It may quote outside text, so escape it.")
    severity: float = Field(ge=0, le=1)
    publisher: str = Field(description="Whom to credit for the evidence.")
    text: str | None = Field(default=None, description="Outside prose, which triage routes by similarity.")
    payload: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _not_known_before_it_happened(self) -> Self:
        if self.available_at < self.observed_at:
            raise ValueError("available_at is before observed_at")
        return self


class TriagedSignal(NormalizedSignal):
    route: Route
    route_reason: str


Signal = TypeVar("Signal", bound=NormalizedSignal)


def by_arrival(signals: Iterable[Signal]) -> list[Signal]:
    """In the order in which they became available, which does not depend on the order given."""
    return sorted(signals, key=lambda signal: (signal.available_at, signal.signal_id))
