"""From sentences and the findings behind them to a numbered answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sage_core.answers.findings import Finding
from sage_core.answers.view import View
from sage_core.contracts.answer import Answer, Citation, Sentence
from sage_core.contracts.prose import spoken


@dataclass(frozen=True)
class Reply:
    sentences: Sequence[tuple[str, Sequence[Finding]]]
    notes: Sequence[str]
    written_by: str = "sage"


def _later_bundle(view: View, findings: Iterable[Finding]) -> list[str]:
    vintage = view.bundle.manifest.get("vintage", 0)
    cited = any(view.bundle.bundle_id in finding.source for finding in findings)
    if cited and view.known_at and view.known_at.year < vintage:
        return [f"The bundle describes suppliers, routes and refineries as of {vintage}, which is later."]
    return []


def cited_answer(view: View, question: str, reply: Reply) -> Answer:
    """Citations are numbered in order of first use. A sentence is said once."""
    citations: dict[tuple[str, str], Citation] = {}
    sentences: dict[str, Sentence] = {}
    for text, findings in reply.sentences:
        if text not in sentences:
            for finding in findings:
                fields = finding.model_dump(exclude={"data"})
                citations.setdefault(
                    (finding.id, finding.text), Citation(number=len(citations) + 1, **fields)
                )
            numbers = dict.fromkeys(citations[finding.id, finding.text].number for finding in findings)
            sentences[text] = Sentence(text=text, cites=tuple(numbers))
    by_then = f" among what was known by {spoken(view.known_at.date())}" if view.known_at else ""
    said = tuple(sentences.values()) or (Sentence(text=f"SAGE has no evidence on that{by_then}.", cites=()),)
    later = _later_bundle(view, (finding for _, findings in reply.sentences for finding in findings))
    return Answer(
        question=question,
        answer="\n".join(sentence.marked for sentence in said),
        sentences=said,
        citations=tuple(citations.values()),
        known_at=view.known_at,
        written_by=reply.written_by,
        notes=tuple(dict.fromkeys([*reply.notes, *later])),
        synthetic=view.reader.home.synthetic,
    )
