"""What counts as the content of a folder."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

_LITTER = re.compile(r"\..*|.*~|~\$.*|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini", re.DOTALL)
_OUTPUT = re.compile(r"(?<![a-z])(logs?|cache|tmp)(?![a-z])", re.IGNORECASE)
_MOST_FILES = 2000


def is_named_like_a_log(path: Path) -> bool:
    return bool(_OUTPUT.search(path.name))


def visible(folder: Path) -> list[Path]:
    """Files and folders, without what editors and systems leave behind."""
    paths = sorted(path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
    return [path for path in paths if path.is_file() or path.is_dir()]


def files_in(folder: Path) -> list[Path]:
    """The visible files, nearest first. Their number is limited, because each is looked at after each call."""
    return list(itertools.islice(_walk(folder), _MOST_FILES))


def _walk(top: Path) -> Iterator[Path]:
    folders, seen = [top], {top.resolve()}
    for folder in itertools.islice(folders, _MOST_FILES):
        try:
            paths = visible(folder)
        except OSError:
            continue
        for path in paths:
            if path.is_file():
                yield path
            elif (real := path.resolve()) not in seen:  # a link may lead back up
                seen.add(real)
                folders.append(path)
