"""A report and a leaderboard of made-up folds, drawn once for the tests of the pages and LaTeX."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from sence_bench._utils import resources
from sence_bench.cli import main
from sence_bench.report import contents, leaderboard, times
from tests.synthetic_folds import run, write_folds

_DATASETS = ["données_1", "R&D 50%", *(f"data_set_{letter}" for letter in "cdefghijklmn")]
_SHIPPED = [
    "loo_stack",
    "a_b & <img src=x> 50% $x",
    "[x] ~^\\ α 日本 -- `q`",
    "Señor Čapek's Łódź Știință",
    "Метод",
    "=1+1",
    *(f"Method {i} {'with a long name ' * (i % 3)}".strip() for i in range(5)),
    "D_tuned",
]


def _folds(dataset, name, generator, **columns):
    """Losses have ties, and grow along the list of methods."""
    position = _SHIPPED.index(name) if name in _SHIPPED else 2
    loss = (generator.integers(1, 6) + position) / 32
    return run(
        dataset,
        name,
        loss,
        n_folds=2,
        params={"tuning": {"folds": 3}} if "tuned" in name else {},
        fit_seconds=601 if (dataset, name) == ("data_set_c", "=1+1") else generator.uniform(1, 90),
        domain="Text" if dataset.startswith("data") and dataset > "data_set_e" else "Audio",
        **{"title": name, "format_version": 2, "base_learner": "", **columns},
    )


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """A directory with the shipped ``core``, the user's ``out``, and both of its pages."""
    root = tmp_path_factory.mktemp("drawn")
    generator = np.random.default_rng(0)
    write_folds(root / "core", *(_folds(d, m, generator) for d in _DATASETS for m in _SHIPPED))
    own = [
        _folds(d, "Mine", generator, machine="laptop", micro_f1_break_even=0.5) for d in _DATASETS
    ]
    out = str(write_folds(root / "out", *own))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resources, "RESULTS_DIR", root)
        # Figures are slow to draw, and the pages' layout needs only a wide one.
        patch.setattr(contents, "_diagrams", lambda comparison: [])
        patch.setattr(times, "time_figure", lambda comparison: Figure((9, 1)))
        patch.setattr(leaderboard, "rank_and_time_figure", lambda standings: Figure((9, 1)))
        assert main(["leaderboard", out]) == 0
        assert main(["report", out, "--shipped", "core", "--metrics", "coverage,macro_auc"]) == 0
    return root
