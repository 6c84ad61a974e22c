"""Print openings.epd: positions after four moves a side, which Stockfish scores within 0.6 of a pawn."""

import random

import chess
import chess.engine

OPENINGS = 500
PLIES = 8
MOST_CENTIPAWNS = 60


def main() -> None:
    rng = random.Random(0)
    seen: set[str] = set()
    with chess.engine.SimpleEngine.popen_uci("stockfish") as engine:
        while len(seen) < OPENINGS:
            board = chess.Board()
            for _ in range(PLIES):
                lines = engine.analyse(board, chess.engine.Limit(depth=4), multipv=6)
                scores = {line["pv"][0]: line["score"].relative.score(mate_score=10_000) for line in lines}
                least = max(scores.values()) - MOST_CENTIPAWNS
                board.push(rng.choice([move for move, score in scores.items() if score >= least]))
            score = engine.analyse(board, chess.engine.Limit(nodes=20_000))["score"].relative
            if abs(score.score(mate_score=10_000)) <= MOST_CENTIPAWNS and board.epd() not in seen:
                seen.add(board.epd())
                print(f"{board.epd()} hmvc {board.halfmove_clock}; fmvn {board.fullmove_number};")


if __name__ == "__main__":
    main()
