"""Opening books. An opening is one line of text: a FEN, moves such as 'e4 e5', or 'FEN moves e4 e5'.

Only the notation is checked. Whether a position or a move is legal is for the referee to say.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from tourney.formats.files import file_error, read_lines, read_text
from tourney.formats.pgn import PgnError, pgn_games

_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_POSITION = re.compile(
    r"""
    (?P<position> [^\s/]+ (?: /[^\s/]+ )+ \s+ [wb] \s+ (?: - | [A-Za-z]+ ) \s+ (?: - | [a-z]\d+ ) )
    (?: \s+ (?P<hmvc> \d+ ) (?: \s+ (?P<fmvn> \d+ ) )? )?
    (?P<operations> [\s;] .* )?
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(r'"[^"]*"')
_COUNTER = re.compile(r"(?:^|;)\s*(hmvc|fmvn)\s+(\d+)")


def pgn_openings(path: Path) -> Iterator[tuple[int, str]]:
    """Each game's number, and its FEN tag and main line. A game with neither gives the starting position."""
    try:
        for number, (tag, moves) in enumerate(pgn_games(read_text(path)), 1):
            fen = _full_fen(path, f"The FEN tag of game {number}", tag) if tag else ""
            yield number, " moves ".join(filter(None, [fen, " ".join(moves)])) or _START
    except PgnError as error:
        raise file_error(path, str(error)) from None


def epd_openings(path: Path) -> Iterator[tuple[int, str]]:
    """Each line's number, and its position as a full FEN. A line that starts with # is a comment."""
    for number, line in read_lines(path):
        if not line.startswith("#"):
            yield number, _full_fen(path, f"Line {number}", line)


def _full_fen(path: Path, place: str, text: str) -> str:
    """The two move counters follow the position, as in a FEN, or are EPD's `hmvc` and `fmvn`, or are 0 and 1."""
    match = _POSITION.fullmatch(text.strip())
    if not match:
        raise file_error(
            path,
            f"{place} ({text[:80]!r}) is not a position. Give the board, the side to move, the castling rights "
            f"and the en passant square, as in {_START!r}.",
        )
    counters = dict(_COUNTER.findall(_QUOTED.sub("", match["operations"] or "")))
    clock = match["hmvc"] or counters.get("hmvc", "0")
    move = match["fmvn"] or counters.get("fmvn", "1")
    return " ".join([*match["position"].split(), clock, move])
