"""Telling chat messages from other data."""

import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

CHAT_COLUMNS = ("messages", "conversation")


def is_chat(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and all(map(_is_message, value))


def is_meant_as_chat(cell: Any) -> bool:
    """Whether a chat column's cell is a list, well formed or not, and not prose."""
    return isinstance(cell, list | tuple) or (isinstance(cell, str) and bool(re.match(r"\s*\[\s*\{", cell)))


def parsed_chat(column: Any, cell: Any) -> Any:
    """The messages that a chat column holds as JSON text, as in a CSV file. Any other cell as it is."""
    if isinstance(cell, str) and str(column).strip().casefold() in CHAT_COLUMNS:
        with contextlib.suppress(ValueError, RecursionError):
            if is_chat(chat := json.loads(cell)):
                return chat
    return cell


def _is_message(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and isinstance(value.get("role"), str)
        and ("content" in value or "tool_calls" in value)
    )
