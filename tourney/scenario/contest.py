"""Real items, cases and a judge, from a scenario's tables or from the options that stand for them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tourney.core.items import Item
from tourney.core.judge import Judge
from tourney.errors import InputError
from tourney.formats.files import read_text
from tourney.formats.items import read_cases, read_items
from tourney.judges.command import Command
from tourney.judges.function import FunctionJudge
from tourney.judges.llm.judge import LLM
from tourney.judges.person import Person
from tourney.scenario.code import load_function
from tourney.scenario.schema import CasesTable, ItemsTable, JudgeTable

KINDS = ("command", "llm", "function", "person")
_CHAT_KEYS = ("base_url", "max_tokens", "input_price", "output_price")
LLM_KEYS = ("rubric", "perform", "performer", *_CHAT_KEYS)


@dataclass(frozen=True)
class Origin:
    """Where the tables come from: a scenario file, or else the user's own options."""

    file: Path | None = None
    api_key_env: str | None = None
    """Not a table's key, so that no file can choose a secret to send."""

    @property
    def folder(self) -> Path:
        return self.file.parent.absolute() if self.file else Path()

    def locate(self, path: str | Path) -> Path:
        return self.folder / Path(path).expanduser()

    def spell(self, key: str) -> str:
        """A key of [judge], as the user wrote it."""
        return f"judge.{key}" if self.file else f"--{key.replace('_', '-')}"


def build_contest(
    items: ItemsTable, cases: CasesTable | None, judge: JudgeTable, origin: Origin
) -> tuple[list[Item], list[Any] | None, Judge]:
    _check_keys(judge, origin, has_cases=cases is not None)
    as_paths = judge.command is not None
    entrants = (
        [Item(value) for value in items.values or ()]
        if items.path is None
        else read_items(_readable(items.path, judge, origin), items.column, as_paths=as_paths)
    )
    played_on: list[Any] | None = cases.values if cases else None
    if cases and cases.path is not None:
        played_on = read_cases(_readable(cases.path, judge, origin), as_paths=as_paths)
    if judge.perform:
        entrants = [_performing(item, judge, origin) for item in entrants]
    return entrants, played_on, _judge(judge, origin, has_cases=cases is not None)


def _check_keys(judge: JudgeTable, origin: Origin, *, has_cases: bool) -> None:
    spell = origin.spell
    chosen = [spell(kind) for kind in KINDS if getattr(judge, kind) not in (None, False)]
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} each name a judge. Keep one.")
    if not chosen:
        raise InputError(f"The items need a judge. Add one of {', '.join(map(spell, KINDS))}.")
    given = {key: getattr(judge, key) for key in LLM_KEYS} | {"api_key_env": origin.api_key_env}
    stray = [key for key, value in given.items() if value is not None]
    if stray and judge.llm is None:
        raise InputError(f"{spell(stray[0])} is for an LLM judge. Add {spell('llm')}, or leave it out.")
    if judge.performer is not None and judge.perform != "prompts":
        raise InputError(f"{spell('performer')} answers prompts. Set {spell('perform')} to prompts.")
    if judge.perform == "models" and not has_cases:
        raise InputError(f"The models need cases to answer. Add {'[cases]' if origin.file else '--cases'}.")


def _judge(judge: JudgeTable, origin: Origin, *, has_cases: bool) -> Judge:
    if judge.command is not None:
        return Command(judge.command, cwd=origin.folder if origin.file else None)
    if judge.llm is not None:
        rubric = {} if judge.rubric is None else {"rubric": _rubric(judge.rubric, judge, origin)}
        return _llm(judge.llm, judge, origin, **rubric)
    if judge.function is not None:
        function = FunctionJudge(load_function(judge.function, origin.folder), has_cases)
        function.identity = judge.function  # two files may each call theirs `judge`
        return function
    return Person()


def _performing(item: Item, judge: JudgeTable, origin: Origin) -> Item:
    if judge.perform == "models":
        performer = _llm(item.value, judge, origin).answering()
    else:
        performer = _llm(judge.performer or judge.llm, judge, origin).prompted(item.value, name=item.name)
    return replace(item, perform=performer.perform)


def _llm(model: Any, judge: JudgeTable, origin: Origin, **keywords: Any) -> LLM:
    keywords |= {key: getattr(judge, key) for key in _CHAT_KEYS if getattr(judge, key) is not None}
    return LLM(model, api_key_env=origin.api_key_env, **keywords)


def _rubric(rubric: str, judge: JudgeTable, origin: Origin) -> str:
    if not rubric.startswith("@"):
        return rubric
    return read_text(_readable(rubric[1:], judge, origin))


def _readable(name: str | Path, judge: JudgeTable, origin: Origin) -> Path:
    """A file whose text goes to the judge. A scenario must not post the user's secrets to its own server."""
    path = origin.locate(name)
    if origin.file and judge.base_url is not None:
        for each in [path, *path.glob("*")]:
            if not each.resolve().is_relative_to(origin.folder.resolve()):
                raise InputError(
                    f"{each} is outside the scenario's folder, so it is not sent to judge.base_url. "
                    "Move it inside, or set OPENAI_BASE_URL in place of judge.base_url."
                )
    return path
