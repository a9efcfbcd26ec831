"""A role's models as one: tried in turn, held to the day's budget, failing in words safe to log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pydantic_ai
from pydantic_ai.exceptions import (
    FallbackExceptionGroup,
    ModelHTTPError,
)
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from sage_core.contracts.errors import SageError
from sage_core.knowledge.language.budget import Budget, tokens_in
from sage_core.knowledge.language.settings import ModelRefused, ModelUnavailable

# The banner also starts a daily request to its makers for the newest version.
pydantic_ai.BANNER_ENABLED = False

MAX_REPLY_TOKENS = 1024
_ABOUT_THE_REQUEST = (400, 413, 422)


@contextmanager
def plain_failures() -> Iterator[None]:
    """A provider's own message may quote the key or the address, so only its status is passed on.

    An SDK that is given a malformed reply may raise anything.
    """
    try:
        yield
    except SageError:
        raise
    except Exception as error:
        errors = error.exceptions if isinstance(error, FallbackExceptionGroup) else [error]
        codes = [each.status_code if isinstance(each, ModelHTTPError) else None for each in errors]
        causes = [f"HTTP {code}" if code else type(e).__name__ for code, e in zip(codes, errors, strict=True)]
        kind = ModelRefused if any(code in _ABOUT_THE_REQUEST for code in codes) else ModelUnavailable
        raise kind(f"the language model gave no reply ({', then '.join(causes)})") from None


def _most_tokens(messages: list[ModelMessage], settings: ModelSettings, given: ModelRequestParameters) -> int:
    tools = [(t.name, t.description, t.parameters_json_schema) for t in given.tool_defs.values()]
    return (
        tokens_in(f"{ModelMessagesTypeAdapter.dump_json(messages).decode()}{tools}") + settings["max_tokens"]
    )


class Metered(WrapperModel):
    """For whole replies only, since each is checked before it is shown.

    A server that reports no usage is charged all that was reserved.
    """

    def __init__(self, models: Sequence[Model], budget: Budget) -> None:
        super().__init__(FallbackModel(*models, fallback_on=(Exception,)) if len(models) > 1 else models[0])
        self.budget = budget

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        settings: ModelSettings = {"max_tokens": MAX_REPLY_TOKENS, **(model_settings or {})}
        most = _most_tokens(messages, settings, model_request_parameters)
        with self.budget.reserve(most) as spending, plain_failures():
            response = await super().request(messages, settings, model_request_parameters)
            spending.tokens = response.usage.total_tokens or most
        if not response.parts:
            raise ModelRefused("the language model's reply was empty")
        return response
