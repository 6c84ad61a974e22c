import duckdb
import pytest

from tourney.errors import InputError
from tourney.formats.table import read_table


def read(folder, text, name="table.csv"):
    (folder / name).write_bytes(text.encode())
    return read_table(folder / name)


def test_cells_stay_text(tmp_path):
    table = read(tmp_path, 'NA,007\n1e3,NULL\n#1,true\n"a, ""b""\nc",東京\n')
    assert table.rows() == [("NA", "007"), ("1e3", "NULL"), ("#1", "true"), ('a, "b"\nc', "東京")]
    assert table.cells.columns == ["c0", "c1"]


def test_blank_rows_go_and_short_rows_are_padded(tmp_path):
    assert read(tmp_path, "a; b\r\n\r\n;\nc\r\n").rows() == [("a", "b"), ("c", "")]


def test_a_list_is_one_column(tmp_path):
    assert read(tmp_path, "red fox\nowl, barn\nelk\n").rows() == [("red fox",), ("owl, barn",), ("elk",)]


def test_a_cell_can_be_long(tmp_path):
    assert read(tmp_path, f'a,"{"word " * 60_000}."\n').rows() == [("a", "word " * 60_000 + ".")]


def test_a_file_name_is_not_a_glob(tmp_path):
    read(tmp_path, "wrong,file\n", "a1.csv")
    assert read(tmp_path, "right,file\n", "a[1].csv").rows() == [("right", "file")]


def test_queries_cannot_open_other_files(tmp_path):
    table = read(tmp_path, "a,b\n")
    with pytest.raises(duckdb.PermissionException):
        table.cells.query("t", f"SELECT * FROM read_csv('{table.path}')").fetchall()


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "empty"), (" \n", "empty"), ('a,b\n"c"d,e\n', "Line 2"), ('a,b\n"c,d\ne,f\n', "unmatched quote")],
)
def test_bad_text_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read_table(tmp_path / "gone.csv")
