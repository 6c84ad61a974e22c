"""The commands and their options. Nothing slow is imported here, so that --help is quick."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from typing import Any

from tourney import __version__
from tourney.errors import InputError

# Each option is named after the keyword that it sets.
_SETTINGS: dict[str, tuple[type, str, str]] = {
    "algorithm": (str, "NAME", "the algorithm; `tourney list` shows them"),
    "epsilon": (float, "E", "nobody may beat the winner with probability above 1/2 + E"),
    "delta": (float, "D", "the chance of a wrong guarantee is at most D"),
    "assume": (str, "sst", "let a certified ranking's proven pairs imply others"),
    "budget": (int, "DUELS", "play at most this many duels"),
    "cost": (float, "MONEY", "spend at most this much; it needs prices"),
    "seconds": (float, "S", "stop after this many seconds"),
    "seed": (int, "N", "the same seed gives the same run"),
    "concurrency": (int, "N", "how many duels may be in play at once"),
    "timeout": (float, "S", "give up on a call after this many seconds"),
    "retries": (int, "N", "how often a failed call is tried again"),
    "rate": (float, "N", "make at most this many calls a minute"),
    "price": (float, "MONEY", "what one call costs, for a judge without token prices"),
    "judge_id": (str, "NAME", "your word that the judge is the one that the journal knows by this name"),
}
# These are named after the keys of a scenario's [judge].
_JUDGE: dict[str, tuple[type, str, str]] = {
    "command": (str, "CMD", "a program that gets two items and a case, and prints first, second or tie"),
    "llm": (str, "MODEL", "a model on an OpenAI-compatible server"),
    "rubric": (str, "TEXT|@FILE", "what makes one candidate better"),
    "performer": (str, "MODEL", "the model that answers the prompts (default: the judge)"),
    "base_url": (str, "URL", "the server (default: OPENAI_BASE_URL, or OpenAI); it gets no OPENAI_API_KEY"),
    "max_tokens": (int, "N", "the longest reply, thinking included"),
    "input_price": (float, "P", "the price of a million tokens in"),
    "output_price": (float, "P", "the price of a million tokens out"),
}
LOG_COLUMNS = {
    "first": "the first item, or the home side",
    "second": "the second item",
    "winner": "the outcome, or the winner's name",
    "loser": "the loser's name, beside --winner",
    "first_won": "1 if the first item won, and 0 if it lost",
    "first_score": "the first item's goals or points",
    "second_score": "the second item's goals or points",
    "first_wins": "how often the first item won, in a table of totals",
    "second_wins": "how often the second item won",
    "ties": "how often they tied",
    "neutral": "true where neither side was at home",
    "case": "what the duel was played on; the intervals then allow for shared cases",
}
_GOALS = {
    "winner": "find the best of your own items",
    "rank": "put your own items in order",
    "top": "find the best k of your own items",
}


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="tourney",
        description="Find the best item from noisy pairwise duels, with as few duels as possible.",
        epilog="Start with: tourney run quickstart",
    )
    parser.add_argument("--version", action="version", version=f"tourney {__version__}")
    commands = parser.add_subparsers(dest="subcommand", title="commands", metavar="COMMAND")

    def command(name: str, summary: str, module: str | None = None) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(module=module or name)
        return added

    for goal, summary in _GOALS.items():
        _add_items(command(goal, summary, "items"), goal)
    run = command("run", "run a scenario or a whole experiment, and print the result")
    _add_scenario(run)
    _add_outputs(run)
    _add_experiment(run)
    watch = command("watch", "watch a scenario live in the terminal, or replay a journal")
    watch.add_argument(
        "scenario",
        nargs="?",
        metavar="SCENARIO|JOURNAL",
        help="a file or a bundled name; none opens the home screen",
    )
    _add_overrides(watch)
    watch.add_argument("--paused", action="store_true", help="wait before the first duel")
    _add_fit(command("fit", "fit standings to matches already played, and diagnose them"))
    _add_export(command("export", "write a log's matches, standings, graph or picture to a file"))
    catalogue = command("list", "list the algorithms, models and bundled scenarios")
    catalogue.add_argument("--schema", action="store_true", help="print the JSON Schema of scenario files")
    _add_json(catalogue)
    return parser


def settings(options: Namespace) -> dict[str, Any]:
    """The keywords that the options set, with None for each one left out."""
    return {
        name: getattr(options, name, None)
        for name in (*_SETTINGS, "deterministic", "failures_unrelated", "fresh", "journal", "latency")
    }


def refuse(options: Namespace, names: Iterable[str], reason: str) -> None:
    """Options that would have no effect are mistakes."""
    for name in names:
        if getattr(options, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} {reason}. Leave it out.")


def judge_keys(options: Namespace) -> dict[str, Any]:
    """The [judge] table that the options stand for."""
    person = options.command is None and options.llm is None
    return {name: getattr(options, name) for name in (*_JUDGE, "perform")} | {"person": person}


def _add_items(parser: ArgumentParser, goal: str) -> None:
    parser.usage = f"%(prog)s ITEMS{' -k K' * (goal == 'top')} [--command CMD | --llm MODEL] [options]"
    parser.add_argument(
        "items", metavar="ITEMS", help="a text file with one item a line, a table or a folder"
    )
    if goal == "top":
        parser.add_argument("-k", "--k", type=int, required=True, help="how many items to find")
    parser.add_argument("--column", metavar="NAME", help="the table's column that holds the items")
    parser.add_argument("--cases", metavar="FILE", help="what duels are played on, such as test questions")
    parser.add_argument("--watch", action="store_true", help="show the run and its standings live")
    _add_outputs(parser)
    judge = parser.add_argument_group("the judge (you, unless --command or --llm is given)")
    _add_each(judge.add_argument, _JUDGE)
    judge.add_argument("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    judge.add_argument(
        "--perform",
        choices=("prompts", "models"),
        help="the items are prompts or models' names, and the judge compares their answers to each case",
    )
    _add_settings(parser, "settings")


def _add_fit(parser: ArgumentParser) -> None:
    _add_log(parser)
    parser.add_argument("--elo", action="store_true", help="show scores on the Elo scale")
    parser.add_argument(
        "--rows", type=int, default=20, metavar="N", help="show N items, or 0 for all (default: 20)"
    )
    _add_json(parser)


def _add_export(parser: ArgumentParser) -> None:
    _add_log(parser)
    parser.add_argument("out", metavar="OUT", help="a .csv, .jsonl, .md, .graphml, .png or .svg file")
    parser.add_argument("--what", choices=("matches", "standings"), help="what the file holds")


def _add_log(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="LOG", help="a table of matches, a PGN file or a journal")
    model = parser.add_argument_group("the fit")
    model.add_argument(
        "--method", choices=("bradley-terry", "rank-centrality"), help="default: bradley-terry"
    )
    model.add_argument("--seat", action="store_true", help="allow for a first-seat (home) advantage")
    model.add_argument(
        "--spread", type=float, metavar="SD", help="the prior's width (default: 30, or learned for a journal)"
    )
    columns = parser.add_argument_group("columns, if the header is not a known one")
    for name, meaning in LOG_COLUMNS.items():
        columns.add_argument(f"--{name.replace('_', '-')}", metavar="COLUMN", help=meaning)


def _add_scenario(parser: ArgumentParser) -> None:
    parser.add_argument("scenario", metavar="SCENARIO", help="a TOML file, or a bundled scenario's name")
    _add_overrides(parser)


def _add_overrides(parser: ArgumentParser) -> None:
    parser.add_argument("--latency", type=float, metavar="S", help="how long a simulated duel takes")
    _add_settings(parser, "settings that override the scenario's")
    replay = parser.add_argument_group("one run of an experiment")
    replay.add_argument("--row", type=int, metavar="N", help="play the run with this `row` in runs.csv")
    replay.add_argument(
        "--model",
        metavar="LABEL",
        help="with --algorithm and --budget, pick the cell in which to play --seed",
    )


def _add_experiment(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a whole experiment")
    group.add_argument("--runs", type=int, metavar="N", help="the runs in each cell")
    group.add_argument("--out", metavar="DIR", help="where results are kept (default: SCENARIO-results)")
    where = group.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="how many processes (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def _add_settings(parser: ArgumentParser, heading: str) -> None:
    group = parser.add_argument_group(heading)
    _add_each(group.add_argument, _SETTINGS)
    group.add_argument(
        "--deterministic",
        action=BooleanOptionalAction,
        help="whether the judge would repeat itself, so that no question is asked twice "
        "(default: yes for an LLM or a person)",
    )
    group.add_argument(
        "--failures-unrelated",
        action="store_const",
        const=True,
        help="your word that failed calls do not depend on who was winning, so that a proof may ignore them",
    )
    group.add_argument(
        "--fresh",
        action="store_const",
        const=True,
        help="start again in the same journal, without its verdicts",
    )
    journal = group.add_mutually_exclusive_group()
    journal.add_argument(
        "--journal",
        metavar="PATH",
        help="where answers are kept (default for a real judge: your data folder)",
    )
    journal.add_argument("--no-journal", dest="journal", action="store_const", const=False, help="keep none")


def _add_each(add: Callable[..., object], table: dict[str, tuple[type, str, str]]) -> None:
    for name, (kind, placeholder, meaning) in table.items():
        add(f"--{name.replace('_', '-')}", type=kind, metavar=placeholder, help=meaning)


def _add_outputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="show the first question and the likely cost, and spend nothing",
    )
    _add_json(parser)


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
