"""What a contestant is sent: its prompt, and no more of a case than the prompt names.

The judge sees every column, so any of them may hold the reference answer. When in doubt, this module refuses.
"""

import difflib
import numbers
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tourney.errors import InputError, suggest

Messages = list[dict[str, str]]

_INPUT_COLUMNS = ("input", "question", "prompt", "instruction", "query", "problem", "case", "text")
_BRACES = re.compile(
    r"""
    \\[A-Za-z]{2,} (?: \{+ [^{}]* \}+ )+  # LaTeX, so that \boxed{answer} is not given the answer
    | (?P<escape> \\ )? (?: \{\{ (?P<double> [^{}]+ ) \}\} | \{ (?P<single> [^{}]+ ) \} )
    """,
    re.VERBOSE,
)
_WORDS = re.compile(r"[^\W\d][\w .|-]*(?<! )")


def messages(**contents: str) -> Messages:
    return [{"role": role, "content": content} for role, content in contents.items()]


def as_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{column}: {cell}" for column, cell in value.items())
    return str(value)


def fill(prompt: str, case: tuple[Any, ...]) -> Messages:
    """The messages for one case, or for none. An empty prompt sends the case alone."""
    return _fill(prompt, case, _cells(*case), "The case")


def check(prompt: str, cases: Sequence[Any]) -> None:
    """Raise InputError unless the prompt can be filled from every case."""
    if not cases:
        fill(prompt, ())
    # The columns of all rows: in a row that lacks its input, the reference could pass for a lone column.
    columns = dict.fromkeys(column for case in cases for column in _cells(case))
    for number, case in enumerate(cases, 1):
        _fill(prompt, (case,), columns, f"Case {number}")


def format_1_fill(prompt: str, case: tuple[Any, ...]) -> Messages:
    """The messages that a format 1 journal's answers replied to. They could hold every column."""
    if not case:
        return messages(user=prompt)
    fields = {"case": as_text(case[0])} | {column: as_text(cell) for column, cell in _cells(*case).items()}
    placeholder = re.compile(r"\{([^{}]+)\}")
    if fields.keys().isdisjoint(placeholder.findall(prompt)):
        return messages(system=prompt, user=fields["case"])
    return messages(user=placeholder.sub(lambda found: fields.get(found[1], found[0]), prompt))


def _fill(prompt: str, case: tuple[Any, ...], columns: Collection[str], label: str) -> Messages:
    named = False

    def replace(found: re.Match[str]) -> str:
        nonlocal named
        name = (found["double"] or "").strip() or found["single"]
        if not (name and _is_placeholder(name, columns, double=bool(found["double"]))):
            return found[0]
        if found["escape"]:
            return found[0][1:]
        if not case or (name != "case" and name not in columns):
            raise InputError(
                f"The prompt {_start(prompt)!r} has {found[0]}, which no case fills. "
                f"{_advice(name, case, columns)} To send the braces as they are, write \\{found[0]}."
            )
        named = True
        if name in columns and (name != "case" or isinstance(case[0], Mapping)):
            return _cell(case[0], name, label)
        return _input(case[0], columns, label)

    filled = _BRACES.sub(replace, prompt)
    if not (prompt or case):
        raise InputError("The models have no case to answer. Give cases (--cases).")
    if named or not case:
        return messages(user=filled)
    asked = _input(case[0], columns, label)
    return messages(system=filled, user=asked) if prompt else messages(user=asked)


def _is_placeholder(name: str, columns: Collection[str], *, double: bool) -> bool:
    """Whether what stands in braces is meant as a name, rightly spelt or not, and is not JSON or code."""
    if name in columns or name.isidentifier():
        return True
    return bool(_WORDS.fullmatch(name) and (double or difflib.get_close_matches(name, columns, cutoff=0.8)))


def _advice(name: str, case: tuple[Any, ...], columns: Collection[str]) -> str:
    if not case:
        return "Give cases (--cases)."
    if not columns:
        return "The cases are plain text or a single column, so write {case}."
    return suggest(name, {"case", *columns})


def _input(case: Any, columns: Collection[str], label: str) -> str:
    """The part of a case that asks the question."""
    if isinstance(case, str | numbers.Number | os.PathLike):
        return str(case)
    if not isinstance(case, Mapping):
        raise InputError(
            f"{label} is a {type(case).__name__}, so its input cannot be told from a reference answer. "
            'Give text, or named columns such as {"input": ..., "reference": ...}.'
        )
    usual = [column for column in columns if column.strip().casefold() in _INPUT_COLUMNS]
    fitting = usual or list(columns)
    if len(fitting) != 1:
        raise InputError(
            f"Which column of the cases should contestants be sent: {', '.join(map(repr, fitting))}? "
            "Name it in each prompt, as {column}, or make it the only column headed with one of: "
            f"{', '.join(_INPUT_COLUMNS)}."
        )
    return _cell(case, fitting[0], label)


def _cell(case: Any, column: str, label: str) -> str:
    if (cell := _cells(case).get(column)) is None:
        raise InputError(
            f'{label} has no {column!r}, which contestants are sent. Add it ("" if it is empty), '
            "or remove the case."
        )
    return as_text(cell)


def _cells(case: Any = None) -> dict[str, Any]:
    return {str(column): cell for column, cell in case.items()} if isinstance(case, Mapping) else {}


def _start(prompt: str) -> str:
    return prompt if len(prompt) <= 40 else prompt[:40] + "…"
