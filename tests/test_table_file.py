import sys

import openpyxl
import pytest

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import open_table

CELLS = [["set", "Alpha", "Beta"], ["one", "0,25±0,01", "0,5±0,02"], ["two", "0,7±0,1", "1,5±0,3"]]


def joined(separator, frame=""):
    return [frame + separator.join(cells) + frame for cells in CELLS]


def read(path, **options):
    return [(n, [cell.strip() for cell in row]) for n, row in open_table(path, **options).rows()]


@pytest.mark.parametrize(
    ("lines", "numbers"),
    [
        (joined(";"), [1, 2, 3]),
        (joined("\t"), [1, 2, 3]),
        (joined(" | "), [1, 2, 3]),
        (joined('","', '"'), [1, 2, 3]),
        (["Table 1", "", "# a comment", *joined(";"), ";;"], [4, 5, 6]),
        (["Table 1", joined(" | ", "|")[0], "|:--|---|-:|", *joined(" | ", "|")[1:]], [2, 4, 5]),
    ],
)
def test_every_way_of_saving_gives_the_same_cells_with_their_lines(tmp_path, lines, numbers):
    (path := tmp_path / "x.txt").write_text("\n".join(lines), encoding="utf-8")
    assert read(path) == list(zip(numbers, CELLS, strict=True))


def test_bytes_outside_the_encoding_stay_distinct(tmp_path):
    (path := tmp_path / "x.csv").write_bytes("café,cafè\n1,2".encode("latin-1"))
    assert read(path)[0][1] == [r"caf\xe9", r"caf\xe8"]
    assert read(path, encoding="latin-1")[0][1] == ["café", "cafè"]


def test_one_column_is_read_only_on_request(tmp_path):
    (path := tmp_path / "x.csv").write_text('tags\na|b\n""\nb\n')
    assert [row for _, row in read(path, may_be_one_column=True)] == [
        ["tags"],
        ["a|b"],
        [""],
        ["b"],
    ]


def test_a_workbook_gives_its_rows_and_never_guesses_the_sheet(tmp_path, monkeypatch):
    book, path = openpyxl.Workbook(), tmp_path / "x.xlsx"
    for row in ([], ["A title"], [], ["id", "a", "b"], ["007", 0.1, 2], ["NA", None, True]):
        book.active.append(row)
    other = book.create_sheet("other")
    book.save(path)
    expected = [(4, ["id", "a", "b"]), (5, ["007", "0.1", "2"]), (6, ["NA", "", "True"])]
    assert read(path) == expected
    other.append(["x", "y"])
    book.save(path)
    assert read(path, sheet="Sheet") == expected
    with pytest.raises(InputError, match="choose one with the option sheet"):
        read(path)
    with pytest.raises(InputError, match="no sheet 'third'"):
        read(path, sheet="third")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"sence-bench\[formats\]"):
        read(path)
