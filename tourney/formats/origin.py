"""Where a run's description comes from, which decides how its paths are read and its keys are spelt."""

from dataclasses import dataclass
from pathlib import Path

from tourney.errors import InputError
from tourney.formats.entries import named_images


@dataclass(frozen=True)
class Origin:
    """A scenario file, or else the user's own options."""

    file: Path | None = None

    @property
    def folder(self) -> Path:
        return self.file.parent.absolute() if self.file else Path()

    def locate(self, path: str | Path) -> Path:
        return self.folder / Path(path).expanduser()

    def spell(self, key: str) -> str:
        """A key of [judge], as the user wrote it."""
        return f"judge.{key}" if self.file else f"--{key.replace('_', '-')}"

    def sendable(self, name: str | Path, base_url: str | None) -> Path:
        """A file whose text and images go to the judge. A scenario must not post secrets to its own server."""
        path = self.locate(name)
        if self.file and base_url is not None:
            self._check_inside([path, *path.glob("*")])
            self._check_inside([image for each in (path, *path.glob("*")) for image in named_images(each)])
        return path

    def _check_inside(self, paths: list[Path]) -> None:
        for path in paths:
            if not path.resolve().is_relative_to(self.folder.resolve()):
                raise InputError(
                    f"{path} is outside the scenario's folder, so it is not sent to judge.base_url. "
                    "Move it inside, or set OPENAI_BASE_URL in place of judge.base_url."
                )
