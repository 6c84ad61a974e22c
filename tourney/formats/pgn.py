"""The players and the result of each game in a PGN file. Moves are skipped, not checked."""

import re
from collections.abc import Iterator

_WANTED = ("White", "Black", "Result")
_ONCE_A_GAME = {"Event", *_WANTED}
_TOKEN = re.compile(
    r"""
    # A tag. The second form of value is for programs that do not escape quotes or backslashes.
      \[ [ \t]* (?P<tag> [\w+\#=:-]++ ) [ \t]* " (?P<value> (?:[^"\\\n]|\\.)*+ | .{0,255}? ) " [ \t]* \]
    | \[ [^\[\n]*             # a broken tag
    | (?: ^\ufeff?% | ; ) .*  # a comment to the end of the line
    | \{ [^{}]*+ \}           # a comment in braces
    # A comment that holds a brace, or that was cut off: then it ends at the next game's tags.
    | \{ (?s:.*?) (?: \} | (?= \[\w+[ ]".{0,255}"\] [ \t]* [\[\n] ) | \Z )
    | (?P<moves> [^\s\ufeff] (?: [^\[{;\n]++ | \{ [^{}]*+ \} )*+ )
    """,
    re.MULTILINE | re.VERBOSE,
)
_ESCAPE = re.compile(r'\\(["\\])')


def pgn_rows(text: str) -> list[list[str]]:
    """A header, then a row a game. A tag that is missing, or is ? for unknown, gives an empty cell."""
    games = ([game.get(tag, "") for tag in _WANTED] for game in _games(text))
    return [
        list(_WANTED),
        *(["" if cell == "?" else _ESCAPE.sub(r"\1", cell) for cell in row] for row in games),
    ]


def _games(text: str) -> Iterator[dict[str, str]]:
    """Each game's tags. A game ends at its moves or, if it has none, where the next one repeats a tag."""
    game: dict[str, str] = {}
    for token in _TOKEN.finditer(text):
        tag, value, moves = token.groups()
        if game and (moves or (tag in game and tag in _ONCE_A_GAME)):
            yield game
            game = {}
        if tag:
            game[tag] = value
    if game:
        yield game
