"""The commands and their options. Nothing slow is imported here, so that --help is quick."""

from argparse import ArgumentParser, Namespace
from typing import Any

from tourney import __version__

# Each option is named after the keyword that it sets.
_SETTINGS: dict[str, tuple[type, str, str]] = {
    "algorithm": (str, "NAME", "the algorithm; `tourney list` shows them"),
    "epsilon": (float, "E", "nobody may beat the winner with probability above 1/2 + E"),
    "delta": (float, "D", "the chance of a wrong guarantee is at most D"),
    "assume": (str, "sst", "let a certified ranking's proven pairs imply others"),
    "budget": (int, "DUELS", "play at most this many duels"),
    "seconds": (float, "S", "stop after this many seconds"),
    "seed": (int, "N", "the same seed gives the same run"),
    "concurrency": (int, "N", "how many duels may be in play at once"),
    "latency": (float, "S", "how many seconds the simulated judge takes for a duel"),
}


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="tourney",
        description="Find the best item from noisy pairwise duels, with as few duels as possible.",
        epilog="Start with: tourney run quickstart",
    )
    parser.add_argument("--version", action="version", version=f"tourney {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    run = command("run", "run a scenario and print the result")
    _add_scenario(run)
    _add_json(run)
    watch = command("watch", "watch a scenario live in the terminal")
    _add_scenario(watch)
    watch.add_argument("--paused", action="store_true", help="wait before the first duel")
    _add_json(command("list", "list the algorithms, models and bundled scenarios"))
    return parser


def settings(options: Namespace) -> dict[str, Any]:
    """The keywords that the options set, with None for each one left out."""
    return {name: getattr(options, name) for name in _SETTINGS}


def _add_scenario(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", metavar="SCENARIO", help="a TOML file, or a bundled scenario's name")
    group = parser.add_argument_group("settings that override the scenario's")
    for name, (kind, placeholder, meaning) in _SETTINGS.items():
        group.add_argument(f"--{name}", type=kind, metavar=placeholder, help=meaning)


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
