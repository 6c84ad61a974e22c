"""Image files. Only a Path is ever opened: a string may be a model's output, and could name any file."""

import base64
import re
from pathlib import Path
from typing import Any, TypeGuard

from tourney.formats.files import file_error

IMAGE_COLUMN = "image"
MOST_IMAGE_BYTES = 20 * 2**20
# Those that no server takes are here too, so that they are refused and not judged by their names.
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".avif")
_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)", re.DOTALL
)


def is_image_name(name: Any) -> bool:
    return isinstance(name, str) and name.lower().endswith(_SUFFIXES)


def is_image(value: Any) -> TypeGuard[Path]:
    return isinstance(value, Path) and is_image_name(value.name)


def is_image_url(value: Any) -> bool:
    """Not file:, which would have a local server read a file."""
    return isinstance(value, str) and value.startswith(("data:image/", "https://", "http://"))


def image_part(source: str | Path) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": source}}


def check_image(path: Path) -> str:
    """The media type of an image that can be sent. Only its first bytes are read."""
    try:
        if not path.is_file():
            raise file_error(path, "There is no such image. Check the path.")
        if path.stat().st_size > MOST_IMAGE_BYTES:
            raise file_error(path, f"This image is over {MOST_IMAGE_BYTES >> 20} MB. Scale it down.")
    except OSError as error:
        raise file_error(path, f"{error.strerror}. Check the path.") from None
    if not (found := _SIGNATURES.match(_read(path, 12))):
        raise file_error(path, "This is not a PNG, JPEG, GIF or WebP image. Convert it to one of these.")
    return f"image/{found.lastgroup}"


def data_url(path: Path) -> str:
    return f"data:{check_image(path)};base64,{base64.b64encode(_read(path, MOST_IMAGE_BYTES)).decode()}"


def _read(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise file_error(path, f"{error.strerror}. Make it readable.") from None
