"""A file of questions, each with a rule that says which episodes answer it."""

import re
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from sage_core.contracts.days import parse_time
from sage_core.contracts.episode import Episode, EpisodeKind
from sage_core.contracts.errors import BadInput
from sage_core.contracts.frozen import Frozen
from sage_core.knowledge.search.words import MAX_QUERY_CHARS

SHIPPED_QUESTIONS = Path(__file__).with_name("questions.yaml")
MAX_BYTES = 1_000_000

_Pattern = Annotated[re.Pattern[str], AfterValidator(lambda given: re.compile(given.pattern, re.IGNORECASE))]
_Time = Annotated[datetime, BeforeValidator(lambda given: parse_time(str(given)))]


class Rule(Frozen):
    """An episode is relevant if it meets every part. No rule names an id or looks at a ranking."""

    kind: EpisodeKind | None = None
    entity: str | None = None
    days: tuple[date, date] | None = Field(default=None, description="When it was observed.")
    matches: tuple[_Pattern, ...] = Field(min_length=1, description="Sought in its title and text.")

    def met_by(self, episode: Episode) -> bool:
        return (
            self.kind in (None, episode.kind)
            and self.entity in (None, *episode.entity_ids)
            and (not self.days or self.days[0] <= episode.observed_at.astimezone(UTC).date() <= self.days[1])
            and all(pattern.search(f"{episode.title}\n{episode.text}") for pattern in self.matches)
        )


class Question(Frozen):
    question: str = Field(pattern=r"\S", max_length=MAX_QUERY_CHARS)
    group: str = ""
    half: Literal["tuning", "held-out"] = "held-out"
    known_at: _Time | None = None
    relevant: Rule | None = Field(default=None, description="Absent if nothing known should answer it.")

    def could_know(self, available_at: datetime | None) -> bool:
        return not self.known_at or not available_at or available_at <= self.known_at

    def is_answered_by(self, episode: Episode) -> bool:
        return bool(self.relevant and self.could_know(episode.available_at) and self.relevant.met_by(episode))


class QuestionFile(Frozen):
    window: str | None = Field(default=None, description="The bundle's window that the questions are about.")
    questions: tuple[Question, ...] = Field(min_length=1)


def read_questions(path: Path) -> QuestionFile:
    if not path.is_file():
        raise BadInput(f"{path} is not a file")
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path.name} is larger than {MAX_BYTES:,} bytes")
    try:
        return QuestionFile.model_validate(yaml.safe_load(path.read_bytes()))
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(step + 1) if isinstance(step, int) else step for step in first["loc"])
        raise BadInput(f"{path.name}: {place or 'expected a key named questions'}: {first['msg']}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(f"{path.name} is not YAML: {' '.join(str(error).split())[:200]}") from None
