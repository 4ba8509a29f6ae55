import pytest

from scripts.noisy_labels import noise_section
from sence_bench._utils.errors import InputError
from tests.synthetic_folds import as_read, run

LOSSES = {
    ("partial", 1): {"lift": (0.5, 0.7), "wrap": (0.4, 0.4)},
    ("missing", 0.3): {"lift": (0.2, 0.6), "wrap": (0.3, 0.4)},
    ("none", 0): {"lift": (0.1, 0.2), "wrap": (0.2, 0.3)},
}
RUNS = [
    run(dataset, name, loss, format_version=2, **{"noise.kind": kind, "noise.level": level})
    for (kind, level), methods in LOSSES.items()
    for name, losses in methods.items()
    for dataset, loss in zip("ab", losses, strict=True)
]


@pytest.mark.slow
def test_each_setting_is_ranked_apart():
    text = noise_section(as_read(*RUNS))
    assert "| Method | No noise | missing 0.3 | partial 1 |" in text
    assert text.count("| **0.850 (1.0)** | **0.600 (1.5)** | 0.400 (2.0) |") == 2
    assert text.count("| 0.750 (2.0) | **0.650 (1.5)** | **0.600 (1.0)** |") == 2


@pytest.mark.slow
def test_means_over_different_sets_are_never_set_side_by_side():
    with pytest.raises(InputError, match="unfinished"):
        noise_section(as_read(*RUNS[1:]))
