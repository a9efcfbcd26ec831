"""A publisher's JSON reply, whether just fetched or saved to a file."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sage_core.contracts.errors import BadInput

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*["}]')


def is_json(content: bytes) -> bool:
    return bool(_JSON_START.match(content))


@contextmanager
def expecting(shape: str, name: str) -> Iterator[None]:
    """Turns a failure to decode or walk a publisher's JSON into BadInput."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise BadInput(f"{name} is cut short or is not JSON (line {error.lineno}: {error.msg})") from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, OSError):
        raise BadInput(f"{name} is not {shape}") from None
