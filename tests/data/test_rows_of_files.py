"""No row of a file is lost, and each keeps its number."""

import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import open_table
from sence_bench.data.readers.formats import read_features, read_labels
from sence_bench.data.readers.source import Dialect, ReadOptions

TEXTS = ["#fail it drips", "came a day late", "#2 was paid twice", "#last"]


def new_rows(path, width=1, **options):
    return read_features(path, ReadOptions(like=Dialect(), **options), lambda _: (), {width})


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        "text\n" + "\n".join(TEXTS),
        "# exported today\ntext\n" + "\n".join(TEXTS),
        "text,\n" + "\n".join(TEXTS),
        "text,\n" + ",\n".join(TEXTS) + ",\n",
        "the text\n" + "\n".join(TEXTS),
        pd.DataFrame({"text": TEXTS}).to_csv(),
    ],
)
def test_a_line_that_starts_with_a_hash_is_a_row_if_it_could_be(write, content):
    source = new_rows(write("x.csv", content))
    assert source.table.iloc[:, -1].str.rstrip(",").tolist() == TEXTS
    assert source.row_numbers.tolist() == [1, 2, 3, 4]


def test_a_hash_starts_a_row_in_workbooks_label_files_and_without_a_header(write, tmp_path):
    book = workbook(tmp_path / "x.xlsx", [["text"], *([text] for text in TEXTS)])
    assert new_rows(book).column("text").tolist() == TEXTS
    bare = write("x.csv", "\n".join(TEXTS))
    assert new_rows(bare, header=False).column("column_1").tolist() == TEXTS
    labels = read_labels(write("y.csv", "tags\n#a\n#b\n"), ReadOptions(), 2)
    assert labels.column("tags").tolist() == ["#a", "#b"]


def test_a_first_row_with_gaps_is_not_taken_for_a_title(read):
    text = "calm,,\nwild,1.5,a\ncalm,2.5,b\n"
    with pytest.raises(InputError, match=r"line 1: this may be a title .*header=false"):
        read("x.csv", text, labels=-1)
    assert read("x.csv", text, labels=-1, header=False).Y.tolist() == [[0, 0], [1, 0], [0, 1]]


def test_row_numbers_join_with_what_pandas_reads(write, tmp_path):
    text = 'a,b\n,\n1,x\n\n  \n2,"two\nlines"\n"",""\n# a remark\n3,z\n,\n'
    rows = [["a", "b"], [], [1, "x"], [None, None], [], [2, "two\nlines"], [3, "z"]]
    files = {
        write("x.csv", text): pd.read_csv,
        write("x.tsv", text.replace(",", "\t")): pd.read_table,
        write("one.csv", 'a\n1\n\n""\n2\n3\n'): pd.read_csv,
        workbook(tmp_path / "x.xlsx", rows): pd.read_excel,
    }
    for path, read_by_pandas in files.items():
        source = new_rows(path)
        theirs = read_by_pandas(path)["a"].iloc[source.row_numbers - 1]
        assert theirs.dropna().astype(float).tolist() == [1, 2, 3]
        assert theirs.isna().tolist() == source.column("a").isna().tolist()
    assert "line 9" in new_rows(tmp_path / "x.csv").notes[0]
    bare = new_rows(write("bare.csv", ",\n1,2\n,\n3,4\n"), 2, header=False)
    assert bare.row_numbers.tolist() == [2, 4]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("layout", ["{text}/{n}", "{n}/{text}", "{n}/{text}/{n}", "{text}"])
def test_a_stray_quote_that_would_swallow_rows_is_refused(write, separator, layout):
    texts = ["plain", '"opens here', *["plain"] * 24, 'a nail of 3"', '"whole"', "plain"]
    header = layout.format(text="text", n="a").replace("/a", "/b")
    lines = [header, *(layout.format(text=text, n=n) for n, text in enumerate(texts))]
    path = write("x.csv", "\n".join(lines).replace("/", separator))
    message = "line 3: a quote opens here and closes on line 28"
    with pytest.raises(InputError, match=message):
        new_rows(path)
    if "/" in layout:
        with pytest.raises(InputError, match=message):
            list(open_table(path).rows())


@pytest.mark.parametrize(
    "columns",
    [
        {"text": ["Hello,\nit drips", "fine", "two\nlines"]},
        {"text": ["two\nlines", 'a 5" nail']},
        {"text": ["yes, it\ndrips", "well, fine", "ok"], "n": [1, 2, 3]},
        {"text": ["a table:\n|---|---|\nends", "fine", "ok"], "n": [1, 2, 3]},
    ],
)
def test_texts_of_several_lines_are_read_from_a_file_that_shows_its_quoting(write, columns):
    path = write("x.csv", pd.DataFrame(columns).to_csv(index=False))
    assert new_rows(path).column("text").tolist() == columns["text"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("is_alone", [True, False])
def test_the_option_multiline_settles_a_cell_of_several_lines(write, separator, is_alone):
    texts = ["fine", "two\nlines" if is_alone else f"hello\nwell{separator} it drips", "ok"]
    table = pd.DataFrame({"text": texts} if is_alone else {"n": [1, 2, 3], "text": texts})
    path = write("x.csv", table.to_csv(index=False, sep=separator))
    with pytest.raises(InputError, match=r"line 3: .* dataset\.multiline=true"):
        new_rows(path)
    assert new_rows(path, multiline=True).column("text").tolist() == texts
    with pytest.raises(InputError, match=r"line 3: .* multiline is false"):
        new_rows(path, multiline=False)


def test_a_column_of_words_stays_as_typed_where_a_long_stretch_has_only_numbers(write):
    """pandas guesses the types anew for each block of rows, which is short if they are wide."""
    rest = ",1" * 1023
    header = ",".join(f"c{number}" for number in range(1024))
    codes = ["word", *["007"] * 1100]
    path = write("x.csv", "\n".join([header, *(code + rest for code in codes)]))
    assert new_rows(path).column("c0").tolist() == codes


def test_a_quoted_header_settles_a_cell_of_several_lines(write):
    path = write("x.csv", '"text"\n"two\nlines"\nfine\n')
    assert new_rows(path).column("text").tolist() == ["two\nlines", "fine"]


def with_saved_result(path, cell, is_computed):
    """Put other XML in the place of the formula's cell, as another program would write it."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            before, found, rest = xml.partition('<c r="B3">')
            if found:
                xml = before + cell + rest.partition("</c>")[2]
            new.writestr(name, xml.replace('fullCalcOnLoad="1"', "") if is_computed else xml)


@pytest.mark.parametrize(
    ("cell", "is_computed", "value"),
    [
        ('<c r="B3"><f>A3-3</f><v/></c>', False, None),
        ('<c r="B3"><f>A3-3</f><v>0</v></c>', False, None),
        ('<c r="B3"><f>A3-3</f><v>0</v></c>', True, 0),
        ('<c r="B3" t="str"><f>""</f><v></v></c>', True, -1),
    ],
)
def test_a_formula_needs_a_computed_result(tmp_path, cell, is_computed, value):
    path = workbook(tmp_path / "x.xlsx", [["a", "b"], [1, 2], [3, "=A3-3"], [4, None]])
    with_saved_result(path, cell, is_computed)
    if value is None:
        with pytest.raises(InputError, match="'Sheet', cell B3: the formula was never computed"):
            new_rows(path)
    else:
        assert new_rows(path).column("b").fillna(-1).tolist() == [2, value, -1]


def test_a_workbook_has_its_numbers_whatever_the_decimal_mark_of_text(tmp_path):
    path = workbook(tmp_path / "x.xlsx", [["a", "b"], [1.25, "2,5"], [1.125, 3]])
    assert new_rows(path, decimal="comma").table.to_numpy().tolist() == [[1.25, 2.5], [1.125, 3]]
