import pytest

from sence_bench.analysis.score_file import read_scores
from sence_bench.errors import InputError


def read(tmp_path, text):
    (tmp_path / "s.csv").write_text(text, encoding="utf-8")
    return read_scores(tmp_path / "s.csv")


@pytest.mark.parametrize(
    "text",
    [
        "dataset,A,B\nx,0.1,0.2\ny,0.3,0.4\n",
        "\ufeffMy results\n\n;A;B\nx;0,1;0,2\n;;\ny;0,3;0,4\nAverage rank;1;2\n",
        "dataset,domain,A,B\nx,text,0.1,0.2\ny,audio,0.3,0.4\n",
        "Method\tx\ty\nA\t10%\t30%\nB\t20%\t40%\n",
        "d,A,B\nx,0.1±0.01•,**0.2 +/- 0.1**\ny,0.3 (0.1),$0.4\\pm0.1$\n",
        ",Data set,Algorithm,Score\n0,x,A,.1\n1,x,B,.2\n2,y,A,.3\n3,y,B,.4\n",
        "dataset,model,fold,acc\nx,A,0,0\nx,A,1,.2\nx,B,0,.2\nx,B,1,.2\ny,A,0,.3\ny,B,0,.4\n",
    ],
)
def test_every_form_gives_the_same_table(tmp_path, text):
    scores = read(tmp_path, text)
    assert (scores.datasets, scores.methods) == (["x", "y"], ["A", "B"])
    means = scores.means(scores.metrics[0], "xy", "AB")
    assert means.ravel() == pytest.approx([0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header"),
        ("dataset,method,score\nx,A,0.1\nX,B,0.2\n", "line 3: 'X' is 'x' above"),
        ("d,A,B\nx,0.1,oops\n", "line 2: 'oops' is not a score"),
        ("d,A,B\nx,0.1,0.2\ny,0.1\n", "line 3: expected 3 cells, found 2"),
        ("d,A,B\nx,0.1,0.2\nx,0.1,0.3\n", "line 3: a second score"),
        ("x,0.1,0.2\ny,0.3,0.4\n", "header"),
        ("A,B,C\n0.1,0.2,0.3\n", "must name the data sets"),
        ("d;A;B\nx;1,234;2,345\n", "decimals or thousands"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
