"""Our methods beside plain scikit-learn LIFT at ratio 0.4, on one fold."""

from functools import cache
from statistics import geometric_mean

import numpy as np
import yaml

from benchmarks.measuring import Cost, first_fold, measure, print_row
from benchmarks.plain import LiteralSENCE, PlainLIFT
from sence_bench import LIFT, LIFTACE, SENCE
from sence_bench._utils.resources import CONF_DIR
from sence_bench.algorithms.base import is_installed
from sence_bench.model.building import build

FIVE_SETS = ("emotions", "medical", "enron", "scene", "yeast")


@cache
def plain_cost(name: str) -> Cost:
    return measure(PlainLIFT(), first_fold(name))


def speed() -> None:
    """LIFT at 0.4 and SENCE on five sets"""
    print_row("Data set", "Plain LIFT", "LIFT", "Speed-up", "SENCE", "Speed-up", header=True)
    gains = []
    for name in FIVE_SETS:
        data = first_fold(name)
        plain = plain_cost(name)
        lift = measure(LIFT(0.4, random_state=0), data)
        sence = measure(SENCE(0.4, random_state=0), data)
        gains.append((plain.seconds / lift.seconds, plain.seconds / sence.seconds))
        print_row(name, plain, lift, f"{gains[-1][0]:.1f}×", sence, f"{gains[-1][1]:.1f}×")
    means = [f"{geometric_mean(column):.1f}×" for column in zip(*gains, strict=True)]
    print_row("geometric mean", "", "", means[0], "", means[1])


def threads() -> None:
    """The label-specific methods on enron, with one job and with two"""
    print_row("Method", "One job", "`n_jobs=2`", "Speed-up", "Same bits", header=True)
    data = first_fold("enron")
    for method in (SENCE, LIFT, LIFTACE):
        models = [method(random_state=0, n_jobs=n_jobs) for n_jobs in (1, 2)]
        one, two = (measure(model, data) for model in models)
        scores = [m.fit(data.X_train, data.Y_train).decision_function(data.X_test) for m in models]
        same = "yes" if np.array_equal(scores[0], scores[1]) else "no"
        print_row(method.__name__, one, two, f"{one.seconds / two.seconds:.2f}×", same)


def literal() -> None:
    """SENCE beside its equations taken literally, where those finish in minutes"""
    print_row("Data set", "Literal SENCE", "SENCE", "Speed-up", header=True)
    for name in ("emotions", "yeast"):
        data = first_fold(name)
        slow = measure(LiteralSENCE(), data)
        ours = measure(SENCE(random_state=0), data)
        print_row(name, slow, ours, f"{slow.seconds / ours.seconds:.0f}×")


def methods() -> None:
    """Every method on arts, as a multiple of plain LIFT's time on yeast"""
    yardstick = plain_cost("yeast")
    print_row("Method", "Cost", "Multiple", header=True)
    print_row("plain LIFT on yeast", yardstick, 1)
    for path in sorted((CONF_DIR / "algorithm").glob("*.yaml")):
        config = yaml.safe_load(path.read_text(encoding="utf-8"))
        if "tuning" in config or path.stem == "imported":
            continue
        config.pop("_title_", None)
        if learner := config.pop("default_base_learner", None):
            config["base_learner"] = learner
        model = build(config, seed=0)
        if model._extra and not is_installed(model._extra[1]):
            print_row(path.stem, f"needs [{model._extra[0]}]", "")
            continue
        cost = measure(model, first_fold("arts", path.stem))
        print_row(path.stem, cost, f"{cost.seconds / yardstick.seconds:.3f}")
