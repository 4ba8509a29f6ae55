"""Tables of scores are read as their authors meant them, or refused with the option to use."""

import csv
import itertools
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from sence_bench._utils.errors import InputError
from sence_bench.cli import main
from sence_bench.cli.compare import _parser, _read

TABLES = Path(__file__).parent / "score_tables"


@pytest.fixture
def read(tmp_path):
    """Reads a file of score_tables/ or a table's text, whose rows may be parted by ' / '."""

    def read(table, options="", name="s.csv"):
        path = TABLES / f"scores_{table}.csv" if str(table).isidentifier() else table
        if isinstance(path, str):
            path = tmp_path / name
            path.write_text(table.replace(" / ", "\n"), encoding="utf-8")
        return _read(_parser().parse_args([str(path), *shlex.split(options)]))

    return read


def means(scores, metric):
    """Data sets by methods."""
    return scores.folds.pivot_table(metric.column, "dataset", "method", sort=False)


def ranks(scores, metric):
    ascending = not metric.higher_is_better
    return means(scores, metric).rank(axis=1, ascending=ascending).mean().sort_values()


def orders(scores):
    """Each metric's methods, best first."""
    return {m.title: " ".join(ranks(scores, m).index) for m in scores.metrics}


def deviations(scores):
    return scores.folds[scores.metrics[0].std_column].tolist()


@pytest.mark.slow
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
        "| d | A | B |\n|---|--:|--:|\n| x | .1 | .2 |\n| y | .3 | .4 |\n",
        "d,A,B\nx,.1,.2\nd,A,B\ny,.3,.4\nwin/tie/loss,0/0/2,-\nSource: our own runs\n",
        "```csv / d,A,B / x,.1,.2 / y,.3,.4 / ```",
        "Unnamed: 0,Site,A,B / 0,x,.1,.2 / 1,y,.3,.4",
        "id,dataset,A,B / 31,x,.1,.2 / 54,y,.3,.4",
        "metric,dataset,A,B / f1,x,.1,.2 / f1,y,.3,.4",
        "dataset,A,std,B,std / x,.1,.01,.2,.01 / y,.3,.01,.4,.01 / std,.1,,.1,",
        "Results, March / d,A,B / x,.1,.2 / y,.3,.4",
        "dataset,method,score / x,A,.1 / x,B,.2 / y,A,.3 / y,B,.4 / Average,A,.2 / Average,B,.3",
        "dataset,method,fold 1,fold 2 / x,A,0,.2 / x,B,.1,.3 / y,A,.3,.3 / y,B,.3,.5",
        "dataset,fold,A,B / x,1,0,.1 / x,2,.2,.3 / x,std,.14,.14 / y,1,.3,.4",
        "dataset,method,f1,rank / x,A,.1,2 / x,B,.2,1 / y,A,.3,2 / y,B,.4,1",
    ],
)
def test_every_form_gives_the_same_table(read, text):
    scores = read(text)
    (metric,) = scores.metrics
    assert means(scores, metric).stack().to_dict() == pytest.approx(
        {("x", "A"): 0.1, ("x", "B"): 0.2, ("y", "A"): 0.3, ("y", "B"): 0.4}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("d,A,B", "needs a header and a row"),
        ("dataset,method,score\nx,A,0.1\nX,B,0.2\n", "line 3: 'X' is 'x' above"),
        ("dataset,method,score / x,A,.1 / x.,B,.2", "line 3: 'x.' is 'x' above"),
        ("d,A,B / x,.1,oops / y,.1,.2", "line 2: 'oops' is not a score"),
        ("d,A,B\nx,0.1,0.2\ny,0.1\n", "line 3: expected 3 cells, found 2"),
        ("d,A,B\nx,0.1,0.2\nx,0.1,0.3\n", "line 3: a second score"),
        ("x,0.1,0.2\ny,0.3,0.4\n", "header"),
        ("x,41,35\ny,47,38\n", "header"),
        ("fold,A,B,C / 1,OOM,.5,.4 / 2,.6,.3,.2 / 3,.7,.3,.2", "line 2: 'OOM' is not a score"),
        ("A,B,C / .8,NA,.6 / NA,.7,.5", "must name the data sets"),
        ("A,B,C\n0.1,0.2,0.3\n", "must name the data sets"),
        ("d;A;B\nx;1,234;2,345\n", "decimals or thousands"),
        ("dataset,acc,f1 / x,.1,.2 / y,.3,.4", "found no methods.*look like metrics"),
        (",fit_time,test_score / 0,1.5,.8 / 1,1.4,.7", "must name the data sets"),
        (",f1,f1 / ,mean,std / model,, / A,.8,.1 / B,.7,.1", "in one row"),
        (",A,,B, / dataset,mean,std,mean,std / x,.8,.1,.7,.1", "in one row"),
        (",acc,,f1, / dataset,A,B,A,B / x,.8,.1,.7,.1", "in one row"),
        (",acc,f1 / ,A,B / x,.8,.7 / y,.8,.7", "line 2: a second row of headings"),
        ("method,A,B / dataset,, / x,.8,.7 / y,.8,.7", "line 2: a second row of headings"),
        ("d,A,B / x,.8,.7 / ,.8,.7", "line 3: the data set .* has no name"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


FOUR = dict.fromkeys(["Hamming loss", "Ranking loss", "One-error", "Micro F1"], "Alpha Beta Gamma")
A_B = {"Score": "A B"}


def long(metrics, a, b):
    return f"dataset,method,{metrics} / x,A,{a} / x,B,{b} / y,A,{a} / y,B,{b}"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("metric_columns", FOUR),
        ("std_columns", {"Micro F1": "Alpha Beta"}),
        (long("neg_log_loss", -0.2, -0.4), {"neg_log_loss": "A B"}),
        (long("Coverage ↑,cost ↓", ".9,.1", ".8,.2"), {"Coverage": "A B", "cost ↓": "A B"}),
        (long("mean_one_error,std_one_error", ".1,.02", ".2,.01"), {"One-error": "A B"}),
        (long("metric,value", "hamming_loss,.1", "Hamming Loss,.2"), {"Hamming loss": "A B"}),
        ("dataset,Baseline,Model / x,.7,.8 / y,.6,.9", {"Score": "Model Baseline"}),
        ("dataset,SVM,Focal loss / x,.8,.7", {"Score": "SVM Focal loss"}),
        ("dataset,SVM,Rank-SVM / x,.8,.7", {"Score": "SVM Rank-SVM"}),
        ("dataset,A,B / x,95,90.5 / y,80,70.5", A_B),
        ("dataset,method,score / é,A,.8 / e\u0301,B,.7", A_B),
        ("d,A,SD-SVM / x,.8,.9", {"Score": "SD-SVM A"}),
        ("model,P@1,P@3 / A,.9,.8 / B,.8,.7", {"P@1": "A B", "P@3": "A B"}),
        ("Accuracy and average rank / d,A,B / x,.8,.7", A_B),
    ],
)
def test_tables_that_need_no_option(read, table, expected):
    assert orders(read(table)) == expected


# The table, the option that its refusal names, what settles it, and the right answer.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "remedy", "options", "expected"),
    [
        ("negated_loss", "--maximize hamming_loss", "", {"Hamming loss": "Alpha Beta"}),
        ("no_names", '--columns "*"', "", {"Score": "Alpha Beta Gamma"}),
        ("mixed_direction", "--minimize HL", "", {"HL": "Alpha Beta", "AP": "Alpha Beta"}),
        ("count_column", "--ignore Samples", "", {"Score": "Alpha Beta"}),
        ("count_column", "--ignore", "--columns Alpha,Beta", {"Score": "Alpha Beta"}),
        ("iteration", "--fold-column iteration", "", {"accuracy": "Alpha Beta"}),
        (long("RMSE", 0.1, 0.2), "--minimize RMSE", "", {"RMSE": "A B"}),
        (long("rank", 1, 2), "--minimize rank", "", {"rank": "A B"}),
        (long("neg_mse", 0.1, 0.2), "--minimize neg_mse", "", {"neg_mse": "A B"}),
        (long("test_mae", -0.1, -0.2), "--maximize test_mae", "", {"test_mae": "A B"}),
        (long("error drop", 0.2, 0.1), '--maximize "error drop"', "", {"error drop": "A B"}),
        (
            long("acc,fit_time,neg_mse", ".9,1.5,-.1", ".8,2.5,-.2"),
            "--minimize fit_time",
            "",
            {"acc": "A B", "fit_time": "A B", "neg_mse": "A B"},
        ),
        (
            long("f1,Fehler", ".9,.1", ".8,.2"),
            "--minimize Fehler",
            "",
            {"f1": "A B", "Fehler": "A B"},
        ),
        (",acc,f1 / A,.9,.8 / B,.8,.7", "--method-column 1", "", {"acc": "A B", "f1": "A B"}),
        (",A,B / 0,41,35 / 1,47,38", "--dataset-column 1", "", A_B),
        (",A,B / 0,41,35 / 1,47,38", '--columns "*"', "", A_B),
        ("method,score,n_features / A,.8,30 / B,.7,40", "--ignore n_features", "", A_B),
        ("d,A,B,Mean / x,.8,.6,.7", "--ignore Mean", "", A_B),
        (long("C,f1", ".1,.9", "1,.8"), "--ignore C", "", {"f1": "A B"}),
        (long("leaves,f1", "12,.9", "40,.8"), "--ignore leaves", "", {"f1": "A B"}),
        (long("f1,f1_se", ".9,.01", ".8,.02"), "--ignore f1_se", "", {"f1": "A B"}),
        (long("valLoss", 0.1, 0.2), "--minimize valLoss", "", {"valLoss": "A B"}),
        (long("1-F1", 0.1, 0.2), '--minimize "1-F1"', "", {"1-F1": "A B"}),
        (
            long("variable,value", "coverage,1", "coverage,2"),
            "--lower-is-better",
            "--metric-column 3",
            {"Coverage": "A B"},
        ),
        ("fold,A,B / train,.7,1 / test,.7,.6", "--ignore train", "", A_B),
        ("Running time (s) / d,A,B / x,.1,.2", "--lower-is-better", "", A_B),
        ("d,A,B / x,.1,.2 / y,.1,.2 / Smaller values are better", "--lower-is-better", "", A_B),
        ("model,x_hl,y_hl / A,.1,.2 / B,.2,.3", "--lower-is-better", "", A_B),
        (
            "model,u ↓,v ↑ / A,.1,.9 / B,.2,.3",
            "--columns-are metrics",
            "",
            {"u ↓": "A B", "v ↑": "A B"},
        ),
        ("d,N,A,B / x,420,81,72", "--ignore N", "", A_B),
        ("d,A,B / x,.8,.7 / Friedman rank,1,2", '--ignore "Friedman rank"', "", A_B),
        ("RMSE,A,B / x,.1,.2", "--lower-is-better", "", A_B),
        ("Table 3: Hamming loss / d,A,B / x,.1,.2", "--lower-is-better", "", A_B),
        ("d,A_mse,B_mse / x,.1,.2", "--lower-is-better", "", {"Score": "A_mse B_mse"}),
        ("d,Zeilen,A,B / x,420,81.5,72.5", "--ignore Zeilen", "", A_B),
        ("d,#Features,A,B / x,1,81,72", '--ignore "#Features"', "", A_B),
        ("d,A,B,Time (s) / x,.8,.7,2.5", '--ignore "Time (s)"', "", A_B),
        ("d,A,B,Best / x,.8,.7,.8", "--ignore Best", "", A_B),
        ("d,A,A_rank,B,B_rank / x,.8,1,.7,2", "--ignore A_rank", "--ignore *_rank", A_B),
        ("d,A,B / x,.8,.7 / y,.8,.7 / Mean (all),.8,.7", '--ignore "Mean (all)"', "", A_B),
        ("method,x,y / Zeilen,420,310 / A,.8,.7 / B,.7,.6", "--ignore Zeilen", "", A_B),
        ("method,layers,x / A,12,.8 / B,24,.7", "--ignore layers", "", A_B),
        (
            "d,A_acc,A_f1,B_acc,B_f1 / x,.8,.7,.6,.5",
            "--columns",
            "--columns *_f1",
            {"Score": "A_f1 B_f1"},
        ),
        (
            "Model,acc,fit / A,.9,.8 / B,.8,.7",
            "--columns-are metrics",
            "--columns-are metrics --maximize fit",
            {"acc": "A B", "fit": "A B"},
        ),
        (
            ",A,B / acc,.9,.8 / fit,.8,.7",
            "--metric-column 1",
            "--metric-column 1 --maximize fit",
            {"acc": "A B", "fit": "A B"},
        ),
        (",yeast,scene / A,.9,.8 / B,.8,.7", "--columns-are datasets", "", A_B),
        (",x,y / SVM,.9,.8 / B,.8,.7", "--columns-are datasets", "", {"Score": "SVM B"}),
        ("Method \\ Data,x,y / A,.9,.8 / B,.8,.7", "--columns-are datasets", "", A_B),
        ("d,1,5 / x,.8,.7", "--columns-are methods", "", {"Score": "1 5"}),
        (",A,B / Fold 1,.8,.5 / Fold 2,.6,.3", "--fold-column 1", "", A_B),
        ("method,x / A,.8 / A std,.9 / B,.7", '--ignore "A std"', "", A_B),
        ("oml,A,B / 31,90,80 / 54,80,70", "--dataset-column 1", "", A_B),
        (
            "dataset,clf,f1 / x,A,.9 / x,B,.8",
            "--method-column",
            "--method-column clf",
            {"f1": "A B"},
        ),
        (
            "dataset,model,k,score / x,kNN,1,.7 / x,kNN,5,.8",
            "--method-column",
            "--method-column model,k",
            {"Score": "kNN 5 kNN 1"},
        ),
    ],
)
def test_a_doubtful_table_is_refused_and_the_named_option_settles_it(
    read, table, remedy, options, expected
):
    with pytest.raises(InputError) as refusal:
        read(table)
    assert remedy in str(refusal.value)
    assert orders(read(table, options or remedy)) == expected


def test_a_negated_loss_is_not_settled_by_calling_it_a_loss(read):
    with pytest.raises(InputError, match="negated"):
        read("negated_loss", "--lower-is-better")
    assert orders(read("negated_loss", "--higher-is-better")) == {"Hamming loss": "Alpha Beta"}


def test_a_wildcard_vouches_for_no_column(read):
    with pytest.raises(InputError, match="--ignore Samples"):
        read("Samples,A,B / 420,.8,.7", "--columns *")
    assert orders(read("Samples,A,B / 420,.8,.7", "--columns * --ignore Samples")) == A_B


def test_a_file_named_after_a_loss_needs_a_direction(read):
    with pytest.raises(InputError, match="--higher-is-better"):
        read("d,A,B / x,.2,.1", name="hamming_loss.csv")
    assert orders(read("d,A,B / x,.2,.1", "--higher-is-better", "hamming_loss.csv")) == A_B


def test_metrics_are_not_data_sets_either_way_round(read):
    turned = pd.read_csv(TABLES / "scores_metric_columns.csv", index_col=0).T
    with pytest.raises(InputError, match="--metric-column 1"):
        read(turned.to_csv(index_label="Model"))
    for label, options in (("", "--metric-column 1"), ("Metric", "")):
        scores = read(turned.to_csv(index_label=label), options)
        assert (scores.folds["dataset"].nunique(), orders(scores)) == (1, FOUR)
    assert read("metric_columns").folds["dataset"].nunique() == 1


@pytest.mark.parametrize(
    "text",
    [
        "fold,A,B / 1,.8,.5 / 2,.6,.3",
        "model,run1,run2,mean / A,.8,.6,.7 / B,.5,.3,.4",
        "model,seed,score / A,1,.8 / A,2,.6 / B,1,.5 / B,2,.3",
    ],
)
def test_folds_are_not_data_sets(read, text):
    scores = read(text)
    assert means(scores, scores.metrics[0]).to_numpy() == pytest.approx(np.array([[0.7, 0.4]]))


def test_a_method_with_fewer_folds_than_another_has_no_score(read):
    scores = read("dataset,fold,A,B / x,1,.8,.9 / x,2,.6, / y,1,.8,-")
    statuses = scores.folds.groupby(["dataset", "method"])["status"].first()
    assert statuses.tolist() == ["ok", "1 of 2 folds", "ok", "missing"]
    assert list(means(scores, scores.metrics[0])) == ["A"]


def test_deviations(read):
    assert deviations(read("std_columns"))[:2] == [0.01, 0.05]
    # Demšar's tables have ranks in brackets.
    scores = read("d,A,B / x,0.763 (2),0.771 (1.5) / y,76.3 (2.5),77 (2)")
    np.testing.assert_equal(deviations(scores), [np.nan, np.nan, 2.5, 2])


def test_methods_named_like_summaries(read):
    table = "dataset,Mean,Median,A,B / x,.9,.8,.7,.6"
    with pytest.raises(InputError, match="--ignore Mean, or --keep Mean"):
        read(table)
    assert "left out: Average. --keep" in read("d,A,B / x,.8,.7 / Average,.8,.7").notes[0]
    assert orders(read(table, "--keep Mean,Median")) == {"Score": "Mean Median A B"}


@pytest.mark.parametrize("row", ["x,.81,72.5", "x,81%,72.5", "x,.81,72.5 / y,71.5,70.5"])
def test_percentages_among_fractions_are_refused(read, row):
    with pytest.raises(InputError, match=r"line 2: 'B' has 72.5 beside 0.81"):
        read(f"d,A,B / {row}")


def test_a_grid_search_as_scikit_learn_exports_it(read):
    from sklearn.model_selection import GridSearchCV
    from sklearn.tree import DecisionTreeRegressor

    X = np.random.default_rng(0).random((60, 1))
    grid = {"max_depth": [1, 4, 2]}
    search = GridSearchCV(DecisionTreeRegressor(), grid, scoring="neg_mean_squared_error", cv=3)
    scores = read(pd.DataFrame(search.fit(X, X[:, 0]).cv_results_).to_csv())
    assert orders(scores) == {
        "mean_test_score": "{'max_depth': 4} {'max_depth': 2} {'max_depth': 1}"
    }
    assert deviations(scores) == pytest.approx(search.cv_results_["std_test_score"])


@pytest.mark.parametrize(
    "option", ["--columns", "--ignore", "--keep", "--minimize", "--fold-column"]
)
def test_a_mistyped_name_is_refused(read, option):
    with pytest.raises(InputError, match="'Alhpa'"):
        read("std_columns", f"{option} Alhpa")


def test_an_encoding_and_a_sheet(read, tmp_path):
    (tmp_path / "old.csv").write_text("d,café,cafè\nx,.2,.1\n", encoding="cp1252")
    with pytest.raises(InputError, match="encoding"):
        read(tmp_path / "old.csv")
    with pytest.raises(InputError, match="no encoding is named 'ansi-1252'"):
        read(tmp_path / "old.csv", "--encoding ansi-1252")
    assert orders(read(tmp_path / "old.csv", "--encoding cp1252")) == {"Score": "café cafè"}
    with pd.ExcelWriter(tmp_path / "s.xlsx") as book:
        for sheet in ("F1", "RMSE"):
            pd.DataFrame({"A": [0.2], "B": [0.1]}, index=["x"]).to_excel(book, sheet_name=sheet)
    with pytest.raises(InputError, match="sheet"):
        read(tmp_path / "s.xlsx")
    assert orders(read(tmp_path / "s.xlsx", "--sheet F1")) == A_B
    with pytest.raises(InputError, match="leave out --encoding"):
        read(tmp_path / "s.xlsx", "--sheet F1 --encoding cp1252")
    with pytest.raises(InputError, match="--lower-is-better"):
        read(tmp_path / "s.xlsx", "--sheet RMSE")


@pytest.mark.slow
def test_the_command_says_how_it_read_the_table(tmp_path, capsys):
    file = TABLES / "scores_mixed_direction.csv"
    assert main(["compare", str(file), "--minimize", "HL", "--output", str(tmp_path)]) == 0
    assert capsys.readouterr().out.splitlines()[1:6] == [
        "  2 methods, from column 'method': Alpha and Beta",
        "  3 data sets, from column 'dataset': rivers, stones and clouds",
        "  2 metrics, from the headings: HL and AP",
        "  HL: lower is better (as you said)",
        "  AP: higher is better (by its name)",
    ]


def layouts(folds):
    """Every way to spread the axes over columns of names and headings, averaged or not."""
    averaged = folds.groupby(["dataset", "method", "metric"], as_index=False)["score"].mean()
    for frame in (folds, averaged):
        yield frame
        axes = list(frame.columns[:-1])
        for across in axes:
            rest = [axis for axis in axes if axis != across]
            yield frame.pivot(index=rest, columns=across, values="score").reset_index()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_every_layout_gives_the_same_ranks(read, tmp_path, seed):
    rng = np.random.default_rng(seed)
    axes = {
        "dataset": ["rivers", "stones 2", "clouds, low", "dunes"][: rng.integers(1, 5)],
        "method": ["Ours", "k-NN (k=5)", "Bäume", "C4.5"][: rng.integers(2, 5)],
        "metric": ["hamming_loss", "accuracy", "Macro F1"][: rng.integers(1, 4)],
        "fold": ["fold 1", "fold 2"],
    }
    # Sixteenths are exact in binary, so that ties stay ties in every layout.
    values = rng.integers(1, 16, [len(names) for names in axes.values()]) / 16
    folds = pd.DataFrame(itertools.product(*axes.values()), columns=list(axes))
    folds["score"] = values.ravel()
    for frame in layouts(folds):
        frame = frame.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
        index, style = bool(rng.integers(2)), rng.integers(5)
        path = tmp_path / ("s.xlsx" if style == 4 else "s.csv")
        if style == 4:
            frame.to_excel(path, index=index)
        else:
            ways = [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": csv.QUOTE_ALL}]
            frame.to_csv(path, index=index, **ways[style])
        scores = read(path)
        assert len(scores.metrics) == len(axes["metric"])
        for i, title in enumerate(axes["metric"]):
            name = title.lower().replace(" ", "_")
            found = ranks(scores, next(m for m in scores.metrics if m.name == name))
            losses = values[:, :, i].mean(axis=2) * (1 if i == 0 else -1)
            expected = dict(zip(axes["method"], rankdata(losses, axis=1).mean(axis=0), strict=True))
            assert found.to_dict() == pytest.approx(expected), frame
