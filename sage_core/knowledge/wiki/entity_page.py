"""What an entity's page says: its risk, signals, relations and particulars, each with a source."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import count, takewhile
from typing import Any

from sage_core.contracts.days import from_micros
from sage_core.contracts.episode import Episode
from sage_core.contracts.knowledge import PLAIN_VALUED
from sage_core.knowledge.synthesis.drafting import entity_episode_id
from sage_core.knowledge.wiki.markdown import Markdown, table_row, text, web_link
from sage_core.knowledge.wiki.snapshot import RECENT_EPISODES, RECENT_SIGNALS, Edge, Snapshot

MAX_ROWS = 200

# A relation's heading on its subject's page and on its object's, in the order that pages show them.
_HEADINGS = {
    "RISK_STATE": ("Risk", "In this band now"),
    "SANCTIONED_BY": ("Sanctions", "Has sanctioned"),
    "FEEDS": ("Who depends on it", "Depends on"),
    "EXPORTS_VIA": ("Exports through", "Who exports through it"),
    "LOADS_AT": ("Loads at", "Who loads here"),
    "BYPASS_ROUTE": ("Bypass pipelines", "Pipelines that end here"),
    "SUPPLIES": ("Supplies", "Supplied by"),
    "CONFIGURED_FOR": ("Configured for", "Refineries configured for it"),
    "FEEDS_RESERVE": ("Can feed", "Reserves that can feed it"),
    "NAMED": ("Names", "Named"),
    "FLAGGED_IN": ("Flags", "Flagged here"),
    "USES_MMSI": ("MMSI numbers", "Used by"),
    "AFFECTS_SCENARIO": ("Briefs", "Shocked"),
    "INVOLVES": ("Involves", "Events"),
}
_ORDER = {relation: place for place, relation in enumerate(_HEADINGS)}
# Shown as the source, as the dates or as the row's own ends.
_SHOWN_ELSEWHERE = frozenset(
    {"tier", "source", "file", "as_of", "citation", "valid_from", "valid_to", "entity_id", "canonical_name"}
    | {"src_entity_id", "dst_entity_id", "factors"}
)
# The loader gives the first as a fraction, whatever its name says.
_TITLES = {"throughput_share_pct": "Share of imports (0-1)", "url": "Link"}
_INITIALS = re.compile(r"\b(?:api|imo|mmsi|opec|spr)\b", re.IGNORECASE)
_UNITS = {"mbpd": "(mb/d)", "mmt": "(Mt)", "m": "(m)", "usd bbl": "(USD/bbl)", "pct": "(%)", "id": ""}


@dataclass(frozen=True)
class Section:
    heading: str
    columns: list[str]
    rows: list[list[object]]
    more: int = 0

    @property
    def table(self) -> Markdown:
        lines = [table_row([*self.columns]), "|---" * len(self.columns) + "|", *map(table_row, self.rows)]
        return Markdown("\n".join(lines))


def day_of(stored: int) -> date:
    return from_micros(stored).date()


def words(name: str) -> str:
    plain = name.replace("_", " ").capitalize()
    return _INITIALS.sub(lambda initials: initials[0].upper(), plain)


def _column_title(name: str) -> str:
    title = _TITLES.get(name) or words(name)
    for suffix, unit in _UNITS.items():
        if title.endswith(f" {suffix}"):
            return f"{title.removesuffix(suffix)}{unit}".strip()
    return title


def latest_risk(snapshot: Snapshot, entity_id: str) -> dict[str, Any] | None:
    if not (history := snapshot.risk.get(entity_id)):
        return None
    latest = history[-1]
    attributes = json.loads(latest.attributes)
    return {
        **{name: attributes.get(name) for name in ("score", "flow_share", "explanation", "factors")},
        "band_name": latest.object.removeprefix("band_"),
        "band": snapshot.link(latest.object),
        "day": day_of(latest.valid_at),
        "unknown_since": latest.invalid_at and day_of(latest.invalid_at),
        "source": latest.source,
    }


def _spells(history: list[Edge]) -> list[list[Edge]]:
    """Runs of days in one band. A stretch of unknown risk ends a run."""
    spells: list[list[Edge]] = []
    reached = None
    for edge in history:
        _, _, band, _, start, end, *_ = edge
        if (band, start) != reached:
            spells.append([])
        spells[-1].append(edge)
        reached = band, end
    return spells


@dataclass
class EntityPage:
    snapshot: Snapshot
    entity_id: str
    footnotes: dict[str, int] = field(default_factory=dict)

    def cite(self, source: str, attributes: dict[str, Any] | None = None) -> Markdown:
        """A footnote mark, after a word on what kind of source it is."""
        attributes = attributes or {}
        if signal := self.snapshot.signals.get(source):
            kind, url = signal["publisher"], signal["payload"].get("url")
            note = f"{kind}; signal {source}, available {signal['available_at'][:10]}"
        elif isinstance(citation := attributes.get("citation"), dict):
            kind, url = attributes.get("tier", source), citation.get("url")
            dated = f", as of {attributes['as_of']}" if "as_of" in attributes else ""
            note = f"{citation.get('label')} ({source} in {attributes.get('file')}{dated})"
        elif brief := self.snapshot.briefs.get(source):
            kind, url, note = "brief", None, f"Brief {source}, seal {brief.seal[:12]}"
        else:
            kind, url, note = source, None, source
        return self._footnote(kind, note, url)

    def _cite_episode(self, episode: Episode) -> Markdown:
        author = "" if episode.written_by == "sage" else f"; worded by {episode.written_by}"
        return self._footnote(episode.source, f"{episode.source}; {episode.episode_id}{author}", episode.url)

    def _footnote(self, kind: str, note: str, url: str | None) -> Markdown:
        footnote = Markdown(f"{text(note)} {web_link(url)}" if url else text(note))
        return Markdown(f"{text(kind)} [^{self.footnotes.setdefault(footnote, len(self.footnotes) + 1)}]")

    def narrative(self) -> list[Markdown]:
        """The bundle's own prose, or that drawn from its sources, or else the entity's facts."""
        held = self.snapshot.descriptions
        numbered = (entity_episode_id(self.entity_id, number) for number in count())
        keys = list(takewhile(held.__contains__, numbered)) or [entity_episode_id(self.entity_id)]
        paragraphs = (held[key] for key in keys if key in held)
        return [Markdown(f"{self._linked(each)} Source: {self._cite_episode(each)}") for each in paragraphs]

    def _linked(self, episode: Episode) -> str:
        entities = self.snapshot.entities
        ids = {entities[key]["name"]: key for key in episode.entity_ids[1:] if key in entities}
        names = "|".join(re.escape(text(name)) for name in sorted(ids, key=len, reverse=True))
        links = {text(name): self.snapshot.link(key) for name, key in ids.items()}
        plain = text(episode.text)
        return re.sub(rf"(?<![\w\\])(?:{names})(?!\w)", lambda name: links[name[0]], plain) if ids else plain

    def sections(self) -> list[Section]:
        sections = (
            self._episodes(),
            self._band_history(),
            self._signals(),
            *self._relations(),
            self._particulars(),
        )
        return [section for section in sections if section.rows]

    def _episodes(self) -> Section:
        episodes = self.snapshot.episodes.get(self.entity_id, [])
        rows: list[list[object]] = [
            [
                episode.available_at.date(),
                words(episode.verdict or episode.kind),
                episode.text,
                self._cite_episode(episode),
            ]
            for episode in episodes[:RECENT_EPISODES]
        ]
        return Section(
            "Newest episodes", ["Known", "Kind", "Episode", "Source"], rows, len(episodes) - len(rows)
        )

    def _band_history(self) -> Section:
        spells = _spells(self.snapshot.risk.get(self.entity_id, []))
        rows: list[list[object]] = [
            [
                self.snapshot.link(spell[0].object),
                day_of(spell[0].valid_at),
                day_of(spell[-1].valid_at),
                len(spell),
                json.loads(spell[0].attributes).get("explanation"),
                self.cite(spell[0].source),
            ]
            for spell in reversed(spells[-MAX_ROWS:])
        ]
        columns = ["Band", "From", "To", "Days scored", "How it began", "Source"]
        return Section("Band history", columns, rows, len(spells) - len(rows))

    def _signals(self) -> Section:
        signals = (self.snapshot.signals[signal_id] for signal_id in self.snapshot.recent[self.entity_id])
        rows: list[list[object]] = [
            [
                signal["observed_at"][:10],
                words(signal["kind"]),
                signal["summary"],
                self.cite(signal["signal_id"]),
            ]
            for signal in signals
        ]
        more = max(0, self.snapshot.signal_counts[self.entity_id] - RECENT_SIGNALS)
        return Section("Recent signals", ["Observed", "Kind", "Summary", "Source"], rows, more)

    def _relations(self) -> Iterator[Section]:
        groups = defaultdict(list)
        for incoming, edges in enumerate((self.snapshot.outgoing, self.snapshot.incoming)):
            for edge in edges.get(self.entity_id, ()):
                groups[_ORDER.get(edge.relation, len(_ORDER)), edge.relation, incoming].append(edge)
        for (_, relation, incoming), members in sorted(groups.items()):
            headings = _HEADINGS.get(relation, (words(relation), f"{words(relation)} (incoming)"))
            yield self._relation(headings[incoming], members, "subject" if incoming else "object")

    def _relation(self, heading: str, edges: list[Edge], far_end: str) -> Section:
        edges.sort(key=lambda edge: (getattr(edge, far_end), edge.variant))
        edges.sort(key=lambda edge: (edge.valid_at, edge.available_at), reverse=True)
        shown = [(edge, json.loads(edge.attributes)) for edge in edges[:MAX_ROWS]]
        names = {name for _, attributes in shown for name in attributes} - _SHOWN_ELSEWHERE
        columns = sorted(names, key=lambda name: (name == "notes", name))
        # A bundle row without dates of its own is structure, not an event of the first day.
        dated = any("file" not in cells or "valid_from" in cells for _, cells in shown)
        rows = []
        for edge, attributes in shown:
            other = getattr(edge, far_end)
            dates = [day_of(edge.valid_at), day_of(edge.invalid_at) if edge.invalid_at else ""]
            rows.append(
                [
                    other if edge.relation in PLAIN_VALUED else self.snapshot.link(other),
                    *dates * dated,
                    *(self._cell(name, attributes.get(name, "")) for name in columns),
                    self.cite(edge.source, attributes),
                ]
            )
        titles = ["Name", *["From", "Ended"] * dated, *map(_column_title, columns), "Source"]
        return Section(heading, titles, rows, len(edges) - len(rows))

    def _particulars(self) -> Section:
        entity = self.snapshot.entities[self.entity_id]
        attributes = json.loads(entity["attributes"])
        rows: list[list[object]] = [
            [_column_title(name), self._cell(name, value), self.cite(entity["source"], attributes)]
            for name, value in attributes.items()
            if name not in _SHOWN_ELSEWHERE
        ]
        return Section("Particulars", ["Item", "Value", "Source"], rows)

    def _cell(self, name: str, value: object) -> object:
        if name.endswith("_id") and isinstance(value, str):
            return self.snapshot.link(value)
        return web_link(value) if name == "url" and value else value
