"""Search results as evidence, and the sentences of one that bear on a question."""

from sage_core.answers.findings import Finding
from sage_core.contracts.episode import Passage
from sage_core.knowledge.language.sentences import split_sentences
from sage_core.knowledge.search.words import terms

_MOST_SENTENCES = 2
_LONGEST_QUOTATION = 600


def passage_finding(passage: Passage) -> Finding:
    return Finding(
        id=passage.episode_id,
        kind="passage",
        text=passage.text,
        source=passage.source,
        url=passage.url,
        entity_ids=passage.entity_ids,
        available_at=passage.available_at,
        data=passage.model_dump(include={"kind", "title", "observed_at", "cites", "written_by"}),
    )


def sentences_of(text: str) -> list[str]:
    """A quotation stays whole, so that no part of it can pass for SAGE's own words."""
    sentences: list[str] = []
    for piece in split_sentences(text):
        if sentences and sentences[-1].count('"') % 2 and len(sentences[-1]) < _LONGEST_QUOTATION:
            sentences[-1] += f" {piece}"
        else:
            sentences.append(piece)
    return sentences


def best_sentences(passage: Passage, asked: set[str]) -> list[str]:
    """In their own order. An episode's first sentence says whom and when the others are about."""
    sentences = sentences_of(passage.text) or [passage.title]
    chosen = set() if passage.kind == "document" else {0}
    wanted = asked.difference(*(terms(sentences[place]) for place in chosen))
    for _ in range(_MOST_SENTENCES):
        met = [len(wanted.intersection(terms(sentence))) for sentence in sentences]
        if max(met) or not chosen:
            chosen.add(best := met.index(max(met)))
            wanted -= set(terms(sentences[best]))
    if chosen == {0} and len(sentences) > 1 and not passage.url:
        chosen.add(1)
    return [sentences[place] for place in sorted(chosen)]
