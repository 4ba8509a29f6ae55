"""Tables as the author wants them."""

import csv

import pytest

from sence_bench.analysis.options import ReportOptions
from sence_bench.cli import main
from tests.report.undrawn import undrawn  # noqa: F401
from tests.synthetic_folds import compared, run, write_folds

pytestmark = pytest.mark.usefixtures("undrawn")
LOSSES = {"sence": 0.2, "lift": 0.3, "mine": 0.1, "wrap": 0.4}


@pytest.fixture
def study(tmp_path):
    return write_folds(tmp_path, *(run(d, a, loss) for d in "abc" for a, loss in LOSSES.items()))


def table(directory, name, *options):
    assert main(["report", str(directory), *options]) == 0
    with (directory / f"report/tables/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@pytest.mark.slow
def test_order_names_and_digits(study):
    options = ["--methods", "wrap,mine", "--datasets", "c,a", "--metrics", "micro_f1,coverage"]
    options += ["--rename", "mine=Ours,wrap=W", "--rename", "c=Cats,coverage=Cov", "--digits", "1"]
    header, *lines = table(study, "scores", *options, "--control", "mine")
    assert header[:4] == ["Metric", "Method", "Cats", "a"]
    assert [line[:3] for line in lines] == [
        ["Micro F1 ↑", "W*", "0.6±0.0•"],
        ["Micro F1 ↑", "Ours", "0.9±0.0"],
        ["Cov ↓", "W*", "0.4±0.0•"],
        ["Cov ↓", "Ours", "0.1±0.0"],
    ]


@pytest.mark.slow
def test_options_come_from_a_file_and_the_command_line_overrides_them(study):
    (study / "paper.yaml").write_text(
        "methods: [lift, mine]\nmetrics: coverage\nrename: {mine: No, wrap: W}\n"
        "control: No\nmethods-as: columns\ndigits: 5\n"
    )
    lines = table(study, "scores", "--options", str(study / "paper.yaml"), "--digits", "1")
    assert [line[1:] for line in lines] == [
        ["Data set", "LIFT", "No"],
        *([name, "0.3±0.0•", "0.1±0.0"] for name in "abc"),
        ["Avg. rank", "2.00", "1.00"],
        ["Win/tie/loss", "3/0/0", "control"],
    ]


@pytest.mark.slow
def test_on_one_data_set_methods_as_columns_gives_a_line_for_each_metric(study):
    options = ["--datasets", "b", "--metrics", "coverage", "--methods", "sence", "--digits", "1"]
    lines = table(study, "scores", *options, "--methods-as", "columns")
    assert lines == [["Metric", "SENCE"], ["Coverage ↓", "0.2±0.0"]]


@pytest.mark.slow
def test_an_entry_is_chosen_and_renamed_by_its_name_in_the_tables(tmp_path):
    grid = [{"x": x, "y": y} for x in (1, 2) for y in (1, 2)]
    write_folds(tmp_path, *(run("a", "lift", params=params) for params in grid))
    options = {"methods": "LIFT (x=2, y=1),lift (x=1, y=2)", "rename": "LIFT (x=2, y=1)=B"}
    comparison = compared(tmp_path, **options, control="LIFT (x=2, y=1)")
    assert (comparison.methods, comparison.control) == (["B", "LIFT (x=1, y=2)"], "B")
    assert compared(tmp_path, rename={"lift": "L"}).methods[0] == "L (x=1, y=1)"


@pytest.mark.slow
def test_ranks_at_each_value_of_a_swept_setting(tmp_path):
    losses = {("sence", 2): 0.1, ("lift", 2): 0.2, ("sence", 5): 0.4, ("lift", 5): 0.3}
    write_folds(tmp_path, *(run(d, m, v, n_folds=n) for d in "ab" for (m, n), v in losses.items()))
    lines = table(tmp_path, "ranks_by", "--metrics", "coverage")
    assert [line for line in lines if line[1] == "LIFT"] == [
        ["cv.folds=2", "LIFT", "2.00"],
        ["cv.folds=5", "LIFT", "1.00"],
    ]


@pytest.mark.slow
def test_a_method_without_the_swept_parameter_is_ranked_at_every_value(tmp_path):
    runs = [run("a", "lift", ratio, params={"ratio": ratio}) for ratio in (0.1, 0.4)]
    write_folds(tmp_path, *runs, run("a", "llsf", 0.2))
    lines = table(tmp_path, "ranks_by", "--metrics", "coverage", "--ranks-by", "algorithm.ratio")
    assert [line[::2] for line in lines if line[1] == "LLSF"] == [
        ["ratio=0.1", "2.00"],
        ["ratio=0.4", "1.00"],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--methods=sence,nope", "no method 'nope' to show"),
        ("--methods=sence --control=lift", "no method 'lift' to be the control"),
        ("--datasets=z", "no data set 'z' to show; there are a, b and c"),
        ("--metrics=loss", "no metric 'loss'"),
        ("--metrics=", "metrics needs a name"),
        ("--rename=nope=X", "no method 'nope' to rename"),
        ("--rename=mine", "takes OLD=NEW"),
        ("--rename=mine=LIFT", "two would be called 'LIFT'"),
        ("--rename=a=b", "two would be called 'b'"),
        ("--shipped=core,nope", "nope'; choose from"),
        ("--labels=nope", "invalid choice"),
        ("--digits=2.5", "digits must be a whole number from 0 to 10"),
        ("--alpha=nan", "alpha must be a number"),
        ("--ranks-by=nope", "properties are labels, rows, features, density, and the settings"),
    ],
)
def test_a_bad_option_is_refused_in_one_line(study, capsys, options, message):
    assert main(["report", str(study), *options.split()]) == 2
    (error,) = capsys.readouterr().err.splitlines()
    assert message in error
    assert not (study / "report").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method: lift", "no option 'method'"),
        ("- lift", "must hold lines such as"),
        ("methods: [lift", "line 1"),
        ("methods: {a: b}", "must be a list of names"),
        ("t_test: welch", "must be paired or corrected"),
    ],
)
def test_a_bad_file_of_options_is_named(tmp_path, text, message):
    (tmp_path / "o.yaml").write_text(text)
    with pytest.raises(ValueError, match=rf"o\.yaml.*{message}"):
        ReportOptions.read(tmp_path / "o.yaml")


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("LIFT (ratio=0.1)", "LIFT (ratio=0.1)"),
        ("lift (svm,ratio=0.1) (yours)", "LIFT (ratio=0.1)"),
        ("lift (ratio=0.1) seed=0 cv.folds=2", "LIFT (ratio=0.1)"),
        ("LLSF (alpha=2) (ours)", "LLSF"),
        ("Mine, again", "Mine, again"),
    ],
)
def test_any_name_that_a_table_printed_is_taken(tmp_path, printed, shown):
    runs = [run("a", "lift", n_folds=2, params={"ratio": ratio}) for ratio in (0.1, 0.15)]
    runs.append(run("a", "llsf", n_folds=2, params={"alpha": 2}))
    runs.append(run("a", "Mine, again", n_folds=2, base_learner=""))
    write_folds(tmp_path, *runs, run("a", "knn", n_folds=2, base_learner="knn"))
    comparison = compared(tmp_path, methods=f"{printed},llsf", control=printed)
    assert (comparison.methods[0], comparison.control) == (shown, shown)
    renamed = compared(tmp_path, rename=[f"{printed}=A", "knn=K, 2"], methods="K, 2,A")
    assert renamed.methods == ["K, 2", "A"]


def test_a_name_that_says_something_untrue_is_refused(tmp_path):
    write_folds(tmp_path, run("a", "lift", n_folds=2, params={"ratio": 0.15}))
    with pytest.raises(ValueError, match=r"no method .* there are LIFT"):
        compared(tmp_path, methods="LIFT (ratio=0.1)")


def test_several_suites_are_one_name():
    assert ReportOptions(shipped=["holdout", "core"]).shipped == "holdout,core"
    assert ReportOptions(shipped="holdout, core,core").shipped == "holdout,core"
