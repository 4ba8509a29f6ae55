"""The tables in LaTeX, compiled by pdflatex wherever it is installed."""

import re
import shutil
import subprocess

import pytest

from sence_bench.cli import main
from sence_bench.report import contents, times
from sence_bench.report.latex import escape, to_latex
from sence_bench.report.table import Table, line, untitled
from tests.synthetic_folds import run, write_folds

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def log_of(file, output):
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", f"-output-directory={output}"]
    done = subprocess.run([*command, file.name], cwd=file.parent, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    return log


def check_fit(tables, directory, columns):
    preamble = rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs}}\tracinglostchars=2"
    body = "\\clearpage\n".join(tables)
    file = directory / "main.tex"
    file.write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}", "utf-8")
    assert not re.findall("(?:Overfull|.*too large|Missing character).*", log_of(file, directory))


@needs_pdflatex
@pytest.mark.slow
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_every_table_fits_the_page_at_7_points_or_more(drawn, tmp_path, columns):
    files = [file for file in drawn.glob("out/**/*.tex") if file.stem != "all"]
    assert {"leaderboard_ranking", "leaderboard_differences", "ranks"} < {f.stem for f in files}
    tables = [file.read_text("utf-8") for file in files]
    text = "".join(tables)
    assert {int(size) for size in re.findall(r"fontsize{(\d+)}", text)} <= {7, 8, 9}
    assert not re.search(r"resizebox|--|Run |sence-bench|\(ours\)|\(yours\)", text)
    assert all(name in text for name in (r"données\_1", r"R\&D 50\%", "Čapek"))
    check_fit(tables, tmp_path, columns)


@needs_pdflatex
@pytest.mark.slow
def test_the_tables_of_a_sweep_of_noise_and_of_bands_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_diagrams", lambda comparison: [])  # slow to draw
    monkeypatch.setattr(contents, "_gap_pictures", lambda comparison, name: [])
    monkeypatch.setattr(times, "time_figure", lambda comparison: None)
    runs = [
        run(f"é_{n}%", name, n_folds=2, labels=n, **{"noise.kind": "missing", "noise.level": level})
        for n in (4, 5, 60, 70)
        for name in ("a_b", "c&d", "ñ 5%")
        for level in (0.3, 0.6)
    ]
    options = ["--metrics", "macro_f1", "--ranks-by", "labels"]
    assert main(["report", str(write_folds(tmp_path, *runs)), *options]) == 0
    files = [file for file in tmp_path.glob("report/tables/*.tex") if file.stem != "all"]
    assert any(file.stem.startswith("ranks_by") for file in files)
    check_fit([file.read_text("utf-8") for file in files], tmp_path, "twocolumn")


@needs_pdflatex
@pytest.mark.slow
def test_the_document_of_all_tables_compiles(drawn, tmp_path):
    (document,) = drawn.glob("out/report/**/all.tex")
    assert "Overfull" not in log_of(document, tmp_path)


@needs_pdflatex
@pytest.mark.slow
def test_every_latin_letter_compiles_and_other_scripts_are_given_room(tmp_path):
    letters = "".join(map(chr, [*range(0x21, 0x250), *range(0x1E00, 0x1F00)]))
    lines = [line(letters[i : i + 4], "1") for i in range(0, len(letters), 4)]
    latin = Table("latin", "Letters", ["Name", "Value"], untitled(lines))
    header = ["Name", *["Дата"] * 6]
    cyrillic = Table("cyrillic", "Words", header, untitled([line("Метод", *"123456")]))
    check_fit([to_latex(table, 345) for table in (latin, cyrillic)], tmp_path, "twocolumn")


def test_accents_are_set_and_what_cannot_be_is_shown_by_its_code():
    assert escape("é ș ā ỳ 日") == r"é \textcommabelow{s} \={a} \`{y} {[}U+65E5{]}"


@pytest.mark.parametrize("n_rows", [40, 45, 60])
def test_a_long_table_keeps_every_row_and_has_no_rule_among_them(n_rows):
    table = Table("long", "Long", ["A", "B"], untitled(line(f"m{i}", "1") for i in range(n_rows)))
    text = to_latex(table, 345)
    assert re.findall(r"m(\d+) & ", text) == list(map(str, range(n_rows)))
    assert text.count(r"\midrule") == text.count(r"\toprule")
