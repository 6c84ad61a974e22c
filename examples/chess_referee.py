#!/usr/bin/env python3
"""Play one game between two UCI engines, and print first, second or tie. Needs `pip install chess`.

    chess_referee.py FIRST SECOND [OPENING]

FIRST is White. A player is a program and its limit for each move: stockfish:nodes=2000, ./new:depth=6 or
./new:time=0.05 (seconds). OPENING is a FEN, moves such as "e4 e5", or "FEN moves e4 e5", as tourney reads them
from a book. At a limit in nodes or depth the same opening gives the same game, so use many openings.
"""

import os
import re
import shutil
import sys
from contextlib import ExitStack

import chess
import chess.engine

MOST_PLIES = 160
"""A game that lasts this long after its opening is adjudicated."""
WINNING_CENTIPAWNS = 400
"""It is then a win if both engines see such a lead for the same side, and otherwise a tie."""


def read_player(text: str) -> tuple[str, chess.engine.Limit]:
    match = re.fullmatch(r"(.+):(?:(nodes|depth)=([1-9]\d*)|time=(?=.*[1-9])(\d*\.?\d+))", text)
    if not match:
        sys.exit(f"{text!r} is not a player. Write PROGRAM:nodes=2000, PROGRAM:depth=6 or PROGRAM:time=0.05.")
    name, unit, count, seconds = match.groups()
    program = shutil.which(name) or shutil.which(name, path="/usr/games")  # where Debian puts engines
    if not program:
        sys.exit(f"The program {name!r} was not found. Install it, or give its path.")
    limit = {unit: int(count)} if unit else {"time": float(seconds)}
    return os.path.abspath(program), chess.engine.Limit(**limit)  # noqa: PTH100


def read_opening(text: str) -> chess.Board:
    fen, _, moves = text.partition(" moves ") if "/" in text else (chess.STARTING_FEN, "", text)
    try:
        board = chess.Board(fen)
        if not board.is_valid():
            raise ValueError("the position is illegal")
        for move in moves.split():
            board.push_san(move)
    except ValueError as error:
        sys.exit(f"The opening {text!r} cannot be played: {error}.")
    return board


def play(players: list[tuple[str, chess.engine.Limit]], board: chess.Board) -> tuple[chess.Color | None, str]:
    """The winner, if any, and how the game ended."""
    leads = [0, 0]  # White's, as each engine last saw it
    with ExitStack() as stack:
        engines = [stack.enter_context(chess.engine.SimpleEngine.popen_uci(path)) for path, _ in players]
        for _ in range(MOST_PLIES):
            if board.is_game_over() or board.is_repetition() or board.is_fifty_moves():
                break
            seat = 0 if board.turn == chess.WHITE else 1
            played = engines[seat].play(board, players[seat][1], info=chess.engine.INFO_SCORE)
            if not played.move:
                return not board.turn, "no move"
            if score := played.info.get("score"):
                leads[seat] = score.white().score(mate_score=100_000)
            board.push(played.move)
    if outcome := board.outcome():
        return outcome.winner, outcome.termination.name.lower().replace("_", " ")
    if board.is_repetition() or board.is_fifty_moves():
        return None, "repetition" if board.is_repetition() else "fifty moves"
    if min(leads) >= WINNING_CENTIPAWNS or max(leads) <= -WINNING_CENTIPAWNS:
        return leads[0] > 0, "adjudicated"
    return None, "adjudicated"


def main(arguments: list[str]) -> None:
    if len(arguments) not in (2, 3):
        sys.exit(__doc__)
    players = [read_player(text) for text in arguments[:2]]
    board = read_opening("".join(arguments[2:]))
    try:
        winner, ending = play(players, board)
    except (chess.engine.EngineError, OSError) as error:
        sys.exit(f"An engine failed: {error!r}. Check that both programs speak UCI.")
    print(f"{ending} at move {board.fullmove_number}")
    print({chess.WHITE: "first", chess.BLACK: "second", None: "tie"}[winner])


if __name__ == "__main__":
    main(sys.argv[1:])
