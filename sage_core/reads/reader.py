"""The one way in for the command line, the API and the copilot. `known_at` filters on `available_at`."""

import threading
from bisect import bisect_right
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, cast

from sage_core.bundle.loader import load_bundle
from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import Registry
from sage_core.contracts.days import DayRange, end_of
from sage_core.contracts.errors import BadInput, NotFound
from sage_core.contracts.home import Home
from sage_core.contracts.risk import NATIONAL_INDEX, is_national
from sage_core.lake.inputs import Inputs
from sage_core.reads.models import ALL, Page, RiskRow, Span

if TYPE_CHECKING:
    from sage_core.contracts.brief import Brief
    from sage_core.contracts.knowledge import BriefSummary, Entity, Fact
    from sage_core.contracts.signal import TriagedSignal
    from sage_core.knowledge.ledger import Ledger
    from sage_core.reads.held_risk import HeldRisk

_BRIEFS = "`sage briefs` lists them, and `sage backfill` or `sage sandbox` makes one"


class Reader:
    """Threads may share one for as long as they like. Each store is imported and opened on first use."""

    def __init__(self, home: Home, bundle: Bundle | None = None, held: "HeldRisk | None" = None) -> None:
        self.home, self._bundle, self._held = home, bundle, held
        self._loading = threading.Lock()

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.home, self._bundle or load_bundle(home=self.home.root))

    @cached_property
    def registry(self) -> Registry:
        return Registry(self.inputs.bundle)

    def use(self, bundle: Bundle) -> None:
        """Follow an upgrade."""
        if bundle.digest != self.inputs.bundle.digest:
            self.inputs, self.registry = Inputs(self.home, bundle), Registry(bundle)

    @cached_property
    def ledger(self) -> "Ledger":
        from sage_core.knowledge.ledger import Ledger

        return Ledger(self.home)

    @cached_property
    def _structured(self) -> "Ledger":
        """The ledger, given the bundle's entities if no run has loaded them yet."""
        from sage_core.knowledge.structure import ensure_bundle_facts

        with self._loading:
            ensure_bundle_facts(self.ledger, self.inputs.bundle)
        return self.ledger

    def entity_id(self, name: str) -> str:
        """By id, alias or IMO number, for ships and events too. `national` is the national index."""
        if is_national(name):
            return NATIONAL_INDEX
        try:
            found = self.registry.find(name) or self.ledger.find_entity(name) or self.registry.resolve(name)
        except BadInput as unknown:
            raise NotFound(str(unknown)) from None
        return found.entity_id

    def risk_days(self, known_at: datetime | None = None) -> list[date]:
        """The days that have been scored, oldest first."""
        from sage_core.risk.query import scored_days

        days = self._held.days if self._held else scored_days(self.home)
        return days[: bisect_right(days, known_at.date())] if known_at else days

    def risk(
        self, days: DayRange, entity: str | None = None, known_at: datetime | None = None, span: Span = ALL
    ) -> Page[RiskRow]:
        from sage_core.risk.query import risk_between

        entity_id = self.entity_id(entity) if entity else None
        if self._held:
            return self._held.rows(days, entity_id, known_at, span)
        return span.of(cast(list[RiskRow], risk_between(self.home, days, entity_id, known_at)))

    def latest_risk(
        self, entity: str | None = None, known_at: datetime | None = None, span: Span = ALL
    ) -> Page[RiskRow]:
        """Of the newest day that was known. Check its `day`, since a home may have gaps."""
        entity_id = self.entity_id(entity) if entity else None
        days = self.risk_days(known_at)
        # Part of the way through a day, some of its scores may not be known yet.
        unfinished = bool(known_at and days and known_at < end_of(days[-1]))
        for day in reversed(days[-1 - unfinished :]):
            if (found := self.risk(DayRange(day, day), entity_id, known_at, span)).total:
                return found
        return Page([], 0)

    def entities(
        self,
        entity_type: str | None = None,
        name: str | None = None,
        known_at: datetime | None = None,
        span: Span = ALL,
    ) -> "Page[Entity]":
        """`name` is any part of a name."""
        from sage_core.reads import listings

        with self._structured.engine.connect() as connection:
            return listings.entities(connection, known_at, span, entity_type=entity_type, name=name)

    def entity(self, name: str, known_at: datetime | None = None) -> "Entity":
        from sage_core.reads import listings

        entity_id = self.entity_id(name)
        with self._structured.engine.connect() as connection:
            found = listings.entities(connection, known_at, ALL, entity_id=entity_id).items
        if not found:
            raise NotFound(f"the ledger has no entity {entity_id}{' by then' if known_at else ''}")
        return found[0]

    def facts(
        self, entity: str, valid_at: datetime | None = None, known_at: datetime | None = None
    ) -> "list[Fact]":
        """Oldest first. Without `valid_at`, every interval."""
        return self._structured.facts(self.entity_id(entity), valid_at, known_at)

    def signals(
        self,
        days: DayRange,
        source: str | None = None,
        entity: str | None = None,
        known_at: datetime | None = None,
        span: Span = ALL,
        *,
        dropped: bool = True,
        newest_first: bool = False,
    ) -> "Page[TriagedSignal]":
        """Those observed in `days`; `dropped` includes those that triage found irrelevant."""
        from sage_core.reads import listings

        entity_id = self.entity_id(entity) if entity else None
        with self.ledger.engine.connect() as connection:
            return listings.signals(
                connection,
                days,
                known_at,
                span,
                source=source,
                entity_id=entity_id,
                dropped=dropped,
                newest_first=newest_first,
            )

    def briefs(self, status: str | None = None, known_at: datetime | None = None) -> "list[BriefSummary]":
        """Oldest first. A brief is known from the end of the day that it speaks from."""
        from sage_core.reads import listings

        with self.ledger.engine.connect() as connection:
            return [each for each in listings.briefs(connection, known_at) if status in (None, each.status)]

    def brief_summary(self, scenario_id: str, known_at: datetime | None = None) -> "BriefSummary":
        from sage_core.reads import listings

        with self.ledger.engine.connect() as connection:
            found = listings.briefs(connection, known_at, scenario_id)
        if not found:
            raise NotFound(
                f"no brief {'known by then ' * bool(known_at)}has the id {scenario_id[:80]!r}; {_BRIEFS}"
            )
        return found[0]

    def brief(self, scenario_id: str | None = None, known_at: datetime | None = None) -> "Brief":
        """By default the newest confirmed one."""
        if scenario_id:
            found = self.ledger.brief(self.brief_summary(scenario_id, known_at).scenario_id)
        else:
            found = self.ledger.newest_brief(known_at)
        if not found:
            raise NotFound(f"there is no confirmed brief yet; {_BRIEFS}")
        return found
