"""The games of a PGN file: their players and results for a log, or their moves for an opening book."""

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
_WORD = re.compile(r"\{[^{}]*\}|\$\d+|e\.p\.|\d*\.+|[()*]|[^\s\ufeff(){$.*]+")
_RESULTS = {"1-0", "0-1", "1/2-1/2", "½-½", "*"}
_MOVE = re.compile(r"(?:[A-Z]?[a-h]?[1-8]?[-x@]?[a-h][1-8](?:=?[A-Za-z])?|O-O(?:-O)?|0-0(?:-0)?|--)[+#]*")
# A move's number, a NAG, or a sign that stands for one, such as !? or +/-.
_ANNOTATION = re.compile(r"\d*[.…]*|\$\d+|e\.p\.|N|[-+=/!?~±∓⩲⩱∞]+")


class PgnError(ValueError):
    """Says which line cannot be read, and what to do."""


def pgn_rows(text: str) -> list[list[str]]:
    """A header, then a row a game. A tag that is missing, or is ? for unknown, gives an empty cell."""
    games = ([game.get(tag, "") for tag in _WANTED] for game in _games(text))
    return [
        list(_WANTED),
        *(["" if cell == "?" else _ESCAPE.sub(r"\1", cell) for cell in row] for row in games),
    ]


def pgn_games(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each game's FEN tag, or '', and the moves of its main line.

    A game ends at its result, or else at the next game's tags. It needs no tags of its own.
    """
    tags: dict[str, str] = {}
    moves: list[str] = []
    variations: list[int] = []  # where each open one began
    past_tags = False

    def error(offset: int, problem: str) -> PgnError:
        line = text.count("\n", 0, offset) + 1
        return PgnError(f"Line {line} has {problem}. Correct it, or remove the game.")

    for token in _TOKEN.finditer(text):
        tag, value, movetext = token.groups()
        if tag:
            if variations:
                break
            if past_tags or (tag in tags and tag in {*_ONCE_A_GAME, "FEN"}):
                yield tags.get("FEN", ""), moves
                tags, moves, past_tags = {}, [], False
            tags[tag] = value
        elif re.match(r"\[\s*FEN\b", token[0]):
            raise error(token.start(), "a broken FEN tag")
        for word in _WORD.findall(movetext or ""):
            if word.startswith("{"):
                continue
            past_tags = True
            if word == "(":
                variations.append(token.start())
            elif variations:
                if word == ")":
                    variations.pop()
            elif word in _RESULTS:
                if tags or moves:
                    yield tags.get("FEN", ""), moves
                tags, moves, past_tags = {}, [], False
            elif _MOVE.fullmatch(move := word.rstrip("!?")):
                moves.append(move)
            elif not _ANNOTATION.fullmatch(word):
                raise error(token.start(), f"{word[:40]!r}, which is not a move")
    if variations:
        raise error(variations[0], "a variation that is never closed")
    if tags or moves:
        yield tags.get("FEN", ""), moves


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
