"""The one reader of tables. Every cell is text, so `NA` and `007` stay names."""

import csv
import gzip
import io
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tourney.errors import InputError
from tourney.text import printable

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

# Of two that fit equally well the earlier wins, since commas also occur in numbers and names.
_DELIMITERS = "\t;|,"
_QUOTED = re.compile(r'(?<![^\n\t;|, ])"[^"]*(?:""[^"]*)*"')
# Given every encoding to choose from, the detector takes some short UTF-8 files for a legacy code page.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
SPREADSHEETS = (".xls", ".xlsx", ".ods")
_SAMPLE_LINES = 1000
_LONGEST_ROW = 2**23  # bytes
# DuckDB silently drops all that follows a quote left open. A quoted last row makes that an error.
_END = "\x1e"


@dataclass(frozen=True)
class Table:
    """The rows of a file that hold anything, in order. A header is a row like any other.

    `cells` stays in DuckDB, for queries over whole columns (c0, c1, ...). Cells are trimmed of spaces,
    and short rows are padded with empty text.
    """

    path: Path
    cells: "DuckDBPyRelation"
    delimiter: str

    def rows(self) -> list[tuple[str, ...]]:
        """Every row as Python text: for small tables."""
        return self.cells.fetchall()

    def numbered_rows(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Every row with the line on which it starts, or with its row number in a spreadsheet."""
        lines = iter(_table_text(self.path).split("\n"))
        number = 0
        for row in self.rows():
            for line in lines:
                number += 1
                if line.strip(f' "{self.delimiter}'):
                    break
            yield number, row
            further_lines = len(list(islice(lines, "".join(row).count("\n"))))
            if self.path.suffix.lower() not in SPREADSHEETS:
                number += further_lines


def file_error(path: Path, message: str) -> InputError:
    return InputError(printable(f"{path}: {message}"))


def read_text(path: Path) -> str:
    """A Unicode or Windows-1252 text file, gzipped if it is named .gz. Every line ends in a line feed."""
    import charset_normalizer

    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise file_error(path, "This is not a whole gzip file. Download or compress it again.") from None
    except OSError as error:
        raise file_error(path, f"{error.strerror}. Give the path of a file that you can read.") from None
    decoded = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    if decoded is None:
        raise file_error(path, "This is not text in a known encoding. Save it as CSV in UTF-8.")
    return str(decoded).replace("\r\n", "\n").replace("\r", "\n")


def read_table(path: str | Path, *, spaces: bool = False) -> Table:
    """Read delimited text, or a spreadsheet's first sheet.

    With `spaces`, white space separates cells if no delimiter does.
    """
    path = Path(path)
    text = _table_text(path)
    if not text or text.isspace():
        raise file_error(path, "The file is empty.")
    lines = _sample(text)
    delimiter = max(_DELIMITERS, key=lambda delimiter: _lines_alike(lines, delimiter))
    if spaces and not _lines_alike(lines, delimiter):
        delimiter = " "
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
        lines = _sample(text)
    width = 1 + max(line.count(delimiter) for line in lines)
    return Table(path, _parse(path, text, delimiter, width), delimiter)


def _table_text(path: Path) -> str:
    return _first_sheet(path) if path.suffix.lower() in SPREADSHEETS else read_text(path)


def _first_sheet(path: Path) -> str:
    """The sheet as CSV."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            sheet = workbook.get_sheet_by_index(0, load_merged_cells=False)
            rows = sheet.to_python()
    except (CalamineError, OSError) as error:
        raise file_error(path, f"This cannot be read as a spreadsheet ({error}). Save it as CSV.") from None
    text = io.StringIO()
    text.write("\n" * (sheet.start[0] if sheet.start else 0))  # so that rows keep their numbers
    # A sheet holds every number as a float, and an id must read 7, not 7.0.
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
        [str(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _sample(text: str) -> list[str]:
    """The first lines that are not blank, with quoted cells masked."""
    head = "".join(line[0] for line in islice(re.finditer(r".+\n?", text), _SAMPLE_LINES))
    return [line for line in _QUOTED.sub("_", head).split("\n") if line.strip()] or [""]


def _lines_alike(lines: list[str], delimiter: str) -> int:
    """How many lines the delimiter splits into one same number of cells; 0 if it splits under half.

    DuckDB's sniffer is not used: it splits `0,5;0,6` at the commas, and a title line misleads it.
    """
    widths = Counter(line.count(delimiter) for line in lines if delimiter in line)
    return max(widths.values()) if 2 * widths.total() >= len(lines) else 0


def _parse(path: Path, text: str, delimiter: str, width: int) -> "DuckDBPyRelation":
    import duckdb

    columns = [f"c{index}" for index in range(width)]
    database = duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
    # DuckDB would take the user's path for a glob or a URL, so it is given a copy and may open only that.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "table.csv")
        copy.write_text(f'{text}\n"{_END}"\n', encoding="utf-8", newline="\n")
        database.execute("SET temp_directory = ''")
        database.execute("SET enable_progress_bar = false")
        database.execute("SET allowed_paths = ?", [[str(copy)]])
        database.execute("SET enable_external_access = false")
        try:
            database.execute(
                f"""
                CREATE TABLE cells AS
                SELECT trim(coalesce(COLUMNS(*), '')) AS "\\0"
                FROM read_csv(
                    ?, delim = ?, columns = ?, max_line_size = {_LONGEST_ROW}, quote = '"', escape = '"',
                    auto_detect = false, header = false, null_padding = true, parallel = false
                )
                WHERE trim(concat(*COLUMNS(*))) <> '' AND c0 IS DISTINCT FROM ?
                """,
                [str(copy), delimiter, dict.fromkeys(columns, "VARCHAR"), _END],
            )
        except duckdb.InvalidInputException as error:
            line = re.search(r"Line: (\d+)", str(error))
            place = f"Line {line[1]}" if line else "A line"
            raise file_error(
                path, f"{place} has an unmatched quote, or too many cells. Check it, or save the file as CSV."
            ) from error
    return database.table("cells")
