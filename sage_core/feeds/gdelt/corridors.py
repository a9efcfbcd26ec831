"""Which of GDELT's articles concern which corridor."""

from collections import defaultdict
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import name_key, names_of
from sage_core.feeds.headline_rows import clean_text

# GDELT's types for towns and landmarks outside the US. The others are countries and US places.
_WORLD_PLACES = ("4", "5")


@dataclass(frozen=True)
class Article:
    url: str
    title: str
    tone: float | None
    severity: float | None


class CorridorNames:
    """A name of several words counts anywhere. One word, like Suez, only as a place on that shore."""

    def __init__(self, bundle: Bundle) -> None:
        self.corridors = sorted(bundle.nodes("Corridor"), key=lambda node: node.entity_id)
        self._by_name = {
            " ".join(name_key(name)): node
            for node in self.corridors
            for name in names_of(node)
            if name_key(name)
        }
        self._phrases = [name for name in self._by_name if " " in name]
        self._pattern = "|".join(
            "[^a-z0-9]+".join(name.split()) if " " in name else f"[45]#{name}[,#]" for name in self._by_name
        )

    def _in_places(self, places: str) -> set[str]:
        found = set()
        for place in places.split(";"):
            kind, full_name, country, *_ = [*place.split("#"), "", ""]
            if kind in _WORLD_PLACES:
                name = " ".join(name_key(full_name.partition(",")[0]))
                node = self._by_name.get(name)
                if node and (" " in name or country in node.get("countries", (country,))):
                    found.add(node.entity_id)
        return found

    def _in_text(self, text: str) -> set[str]:
        words = f" {' '.join(name_key(text))} "
        return {self._by_name[phrase].entity_id for phrase in self._phrases if f" {phrase} " in words}

    def _candidates(self, records: pa.Table) -> pa.Table:
        """A quick first pass over the bytes, so that only a few records are read closely."""
        text = pc.binary_join_element_wise(records["url"], records["title"], records["places"], b" ")
        # Folding case first is quicker than a pattern that ignores it.
        lower = pc.ascii_lower(text.combine_chunks().view(pa.string())).view(pa.binary())
        return records.filter(pc.match_substring_regex(lower, self._pattern))

    def articles(self, records: pa.Table) -> dict[str, list[Article]]:
        """By corridor id. An article counts once, with the severity of its worst record there."""
        found: dict[str, dict[str, Article]] = defaultdict(dict)
        for record in self._candidates(records).to_pylist():
            url, title, places = (
                record[name].decode(errors="replace") for name in ("url", "title", "places")
            )
            article = Article(url, clean_text(title), record["tone"], record["severity"])
            for entity_id in self._in_places(places) | self._in_text(f"{url} {article.title}"):
                found[entity_id][url] = max(article, found[entity_id].get(url, article), key=_badness)
        return {entity_id: [by_url[url] for url in sorted(by_url)] for entity_id, by_url in found.items()}


def _badness(article: Article) -> tuple[float, float]:
    return -1 if article.severity is None else article.severity, -(article.tone or 0)
