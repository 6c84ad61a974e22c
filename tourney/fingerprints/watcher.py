"""Taking the fingerprints of a run's judge, items and cases, and watching them while it lasts."""

import contextlib
import functools
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tourney.fingerprints.commands import add_command
from tourney.fingerprints.files import Contents, Files, is_own_folder
from tourney.fingerprints.functions import fingerprint
from tourney.fingerprints.tracked import ChangedError, Tracked, digest
from tourney.text import printable

_LONGEST_PATH = 1024
_DEEPEST = 4
_FREE_SECONDS = 0.05
_TIME_SHARE = 0.05


@dataclass(slots=True)
class Source:
    """A judge, an item or a case."""

    name: str
    value: Any = None
    """An item's or a case's value. It may name files or folders."""
    function: Callable[..., Any] | None = None
    command: Sequence[str] | None = None
    cwd: Path | None = None


class Watcher:
    """Holds the fingerprints, learns what the judge writes itself, and stops a run whose files are edited.

    With `functions=False`, only files are watched.
    """

    def __init__(
        self, judge: Source, items: Sequence[Source], cases: Sequence[Source], *, functions: bool
    ) -> None:
        self._contents, self._cwd = Contents(), Path.cwd()
        self._names_in = functools.cache(_names_in)
        self._files: dict[Tracked, tuple[str, Files]] = {}
        self._functions: dict[Tracked, Callable[..., Any]] = {}
        self.judge = self._track("judge", judge, functions)
        if judge.command:
            items = [replace(item, value=[item.value, _program(item.value)]) for item in items]
        self.items = [self._track("item", item, functions) for item in items]
        self.cases = [self._track("case", case, functions) for case in cases]
        self._first = fingerprint(list(self._functions.values()))
        for tracked, parts in zip(self._functions, self._first, strict=True):
            tracked.parts.update(parts)
        self._calls, self._next_look = 0, 1
        self._started, self._spent = time.monotonic(), 0.0

    def check(self, first: int, second: int, case: int) -> list[Tracked]:
        """Call this before accepting a verdict. Returns those whose `written` grew, or raises ChangedError."""
        grown = []
        if self._files:
            for tracked in (self.judge, self.items[first], self.items[second], *self.cases[case : case + 1]):
                if tracked in self._files:
                    (owner, files), known = self._files[tracked], len(tracked.written)
                    if changed := files.check():
                        raise ChangedError(
                            printable(f"The {owner} changed during the run: {', '.join(changed[:5])}. ")
                            + "Finish editing, then run again."
                        )
                    if len(tracked.written) > known:
                        grown.append(tracked)
        self._calls += 1
        if self._calls >= self._next_look and self._functions:
            now = time.monotonic()
            if self._spent <= _FREE_SECONDS + _TIME_SHARE * (now - self._started):
                self._next_look = 2 * self._calls
                grown = list(dict.fromkeys(grown + self._learn_writes()))
                self._spent += time.monotonic() - now
        return grown

    def finish(self) -> list[Tracked]:
        """Look once more for what was written. Returns those whose `written` grew."""
        grown = self._learn_writes()
        for tracked, (_, files) in self._files.items():
            known = len(tracked.written)
            with contextlib.suppress(OSError):
                files.check(after_call=False)
            if len(tracked.written) > known:
                grown.append(tracked)
        return list(dict.fromkeys(grown))

    def _learn_writes(self) -> list[Tracked]:
        try:
            latest = fingerprint(list(self._functions.values()))
        except Exception:  # a call in another thread may be changing what is read
            return []
        grown = []
        for tracked, first, parts in zip(self._functions, self._first, latest, strict=True):
            changed = {name for name, now in parts.items() if first.get(name) != now}
            # Code is never a function's own writing, even if it is first reached during the run.
            if new := {name for name in changed - tracked.written if not name.startswith("the code of ")}:
                tracked.written |= new
                grown.append(tracked)
        return grown

    def _track(self, role: str, source: Source, functions: bool) -> Tracked:
        tracked, cwd = Tracked(), source.cwd or self._cwd
        if functions and source.function is not None:
            self._functions[tracked] = source.function
        paths = list(self._paths(source.value, cwd))
        if paths or source.command:
            files = Files(tracked, self._contents)
            self._files[tracked] = f"{role} {source.name}", files
            if source.command:
                add_command(files, source.command, cwd)
            if paths:
                files.add_part("the files that it names", digest([path.is_dir() for path in paths]))
            for path in paths:
                if path.is_dir():
                    files.add_folder(path, path.name)
                else:
                    files.add_file(path, f"the file {path.name}", fixed=True)
        return tracked

    def _paths(self, value: Any, cwd: Path, depth: int = 0) -> Iterator[Path]:
        """The files and folders that a value names."""
        if isinstance(value, str | os.PathLike):
            text = os.fsdecode(value)
            if not 0 < len(text) <= _LONGEST_PATH or text.startswith(("/dev/", "/proc/")):
                return
            # Most values are no paths, and one listing tells so sooner than a system call for each.
            if os.sep in text or text.casefold() in self._names_in(cwd) or not text.isascii():
                path = cwd / text
                if os.path.isfile(path) or is_own_folder(path, cwd):  # noqa: PTH113 (never raises)
                    yield path
        elif depth < _DEEPEST and isinstance(value, list | tuple | Mapping):
            for member in value.values() if isinstance(value, Mapping) else value:
                yield from self._paths(member, cwd, depth + 1)


def _program(value: Any) -> list[str]:
    """What may be the program in a referee's player, such as `./engine:depth=6` or `python bot.py --fast`."""
    if not isinstance(value, str) or len(value) > _LONGEST_PATH or "\0" in value:
        return []
    program, colon, _ = value.partition(":")
    on_path = [shutil.which(program) or program] if colon and os.sep not in program else []
    pieces = dict.fromkeys([*on_path, program, *re.split(r"[\s:=,]+", value)])
    return [piece for piece in pieces if piece != value]


def _names_in(folder: Path) -> set[str]:
    try:
        return {path.name.casefold() for path in folder.iterdir()}
    except OSError:
        return set()
