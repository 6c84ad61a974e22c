"""The fingerprint of a command: its words, its program and the files that its words name."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from tourney.fingerprints.files import Files, is_own_folder
from tourney.fingerprints.tracked import digest
from tourney.redact import conceal, credentials_in, inner_words, secrets_in

_INTERPRETER = re.compile(r"(python|pypy|node|deno|bun|ruby|perl|php|lua|julia|Rscript|(ba|da|z|k)?sh)[\d.]*")
_LAUNCHER = re.compile(r"env|timeout|nice|nohup|time|stdbuf|taskset|uv|poetry|(ba|da|z|k)?sh")


def add_command(files: Files, words: Sequence[str], cwd: Path) -> None:
    program, credentials, secrets = Path(words[0]).name, credentials_in(words), secrets_in(words)
    files.add_part("the program's name", digest(program))
    files.add_part("the arguments", digest([conceal(word, credentials) for word in words[1:]]))
    files.add_file(_resolve(words[0], cwd) or cwd / words[0], f"the program {program}", fixed=True)
    before, seen = program, set()
    for number, word in _arguments(words):
        is_script = bool(_INTERPRETER.fullmatch(Path(before).name))
        paths = list(_module_files(word, cwd)) if before == "-m" else []
        if not word.startswith("-") or word in ("-m", "-c"):
            before = word
        if word.startswith(("-", "/dev/", "/proc/")) or word in credentials or word in seen:
            continue
        seen.add(word)
        if (
            _LAUNCHER.fullmatch(program)
            and not os.path.lexists(cwd / word)
            and (found := _resolve(word, cwd))
        ):
            paths, is_script = [found], True
        for path in paths or [cwd / word]:
            name = conceal(path.name, secrets)
            if is_own_folder(path, cwd):
                files.add_folder(path, name)
            else:
                presence = f"the file that argument {number} names"
                files.add_file(path, f"the file {name}", fixed=is_script, presence=presence)


def _resolve(program: str, cwd: Path) -> Path | None:
    if os.sep in program:
        return cwd / program
    found = shutil.which(program, path=os.pathsep.join(str(cwd / folder) for folder in os.get_exec_path()))
    return Path(found) if found else None


def _arguments(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each argument's number, with each piece of it that may name a file: also in `--x=file` and `sh -c`."""
    for number, word in enumerate(words[1:], 1):
        for piece in dict.fromkeys([word, *inner_words(word)]):
            for name in (piece, piece.partition("=")[2], piece.removeprefix("@")):
                if name and "\0" not in name:
                    yield number, os.path.expanduser(name)  # noqa: PTH111 (never raises)


def _module_files(module: str, cwd: Path) -> Iterator[Path]:
    """What `python -m module` runs, if it is in this folder or on PYTHONPATH."""
    top = module.partition(".")[0]
    for folder in ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]:
        for path in (cwd / folder / f"{top}.py", cwd / folder / top):
            if top.isidentifier() and os.path.lexists(path):
                yield path
                return
