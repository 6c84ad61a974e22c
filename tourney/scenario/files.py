"""Finding a scenario's file and reading its TOML."""

import tomllib
from pathlib import Path
from typing import Any

from tourney.errors import InputError, suggest


def bundled() -> dict[str, Path]:
    """The scenarios that come with tourney, by name."""
    package = Path(__file__).parent.parent
    # A wheel holds them inside the package, a checkout beside it.
    folder = package / "scenarios" if (package / "scenarios").is_dir() else package.parent / "scenarios"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def locate(source: str | Path) -> Path:
    """The file at `source`, or else the bundled scenario of that name."""
    path, known = Path(source), bundled()
    if str(source) in known and not path.is_file():
        return known[str(source)]
    if not path.exists():
        raise InputError(f"{source}: no such file or bundled scenario. {suggest(path.stem, known)}")
    return path


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a scenario file that can be read.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text. Save the scenario as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: this is not valid TOML: {error}.") from error
