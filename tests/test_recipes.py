"""The recipes of docs/recipes.md, run as they are written."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sence_bench import load_dataset

PAGE = Path(__file__).parents[1] / "docs/recipes.md"
COLUMNS, WRONG_LABELS = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)


def run(recipe, frame, labels):
    variables = {"frame": frame, "labels": labels}
    exec(recipe, variables)
    return variables


def test_the_columns_that_make_the_labels_come_first():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 3)), columns=["noise", "size", "more noise"])
    frame["town"] = random.choice(["Oslo", "Lima", "Pune"], len(frame))
    frame["large"] = (frame["size"] > 0).astype(int)
    frame["northern"] = (frame["town"] == "Oslo").astype(int)
    importance = run(COLUMNS, frame, ["large", "northern"])["importance"]
    assert importance[["size", "town"]].min() > 0.1
    assert importance[["noise", "more noise"]].abs().max() < 0.02


@pytest.mark.slow
def test_flipped_labels_of_scene_are_found_five_times_as_often_as_by_chance(real_data, workspace):
    pytest.importorskip("cleanlab")
    scene = load_dataset("scene")
    index = pd.Index([f"photo {number}" for number in range(len(scene.Y))])
    is_flipped = np.random.default_rng(0).random(scene.Y.shape) < 0.05
    labels = pd.DataFrame(scene.Y ^ is_flipped, index, scene.label_names)
    frame = pd.DataFrame(scene.X, index, scene.feature_names).join(labels)

    suspects = run(WRONG_LABELS, frame, scene.label_names)["suspects"]
    flipped = pd.DataFrame(is_flipped, index, scene.label_names).stack()
    n_found = flipped[suspects.index].sum()
    print(f"{n_found} of {len(suspects)} suspects are among the {flipped.sum()} flipped labels")
    assert n_found >= 5 * flipped.mean() * len(suspects) > 0
    assert suspects["given"].equals(labels.stack()[suspects.index])
