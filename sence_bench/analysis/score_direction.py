"""Which way is better, for each metric in anybody's table of scores."""

from collections.abc import Sequence
from functools import cache

from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_layout import Choices, matches, quoted
from sence_bench.errors import InputError
from sence_bench.metric_table import METRICS, Metric

ASSUMED = "assumed"


@cache
def known_metric(title: str) -> Metric | None:
    """The project's own metric of this name, however it is spelled."""
    subject = names.subject(title)
    return next((m for m in METRICS.values() if subject == names.squashed(m.name)), None)


def direction(
    title: str, values: Sequence[float], choices: Choices, alone: bool, hint: str = ""
) -> tuple[bool, str]:
    """Whether higher is better, and what says so.

    ``hint`` is any text around a table of unnamed scores that speaks of a loss.
    """
    lower, higher = matches(title, choices.minimize), matches(title, choices.maximize)
    if lower and higher:
        raise InputError(f"both --minimize and --maximize name {title!r}")
    if lower or higher:
        return higher, "as you said"
    known, flag = known_metric(title), choices.higher_is_better
    is_loss = not known.higher_is_better if known else names.suggests_loss(title)
    options = f"add --minimize {quoted(title)} if lower is better, or --maximize {quoted(title)}"
    negated = names.is_negated(title) and max(values, default=0) <= 0
    if not flag and min(values, default=0) < 0 and not {"↑", "↓"} & set(title):
        if negated and not (alone and flag is False):
            return True, "a negated loss"
        if is_loss or negated:
            raise InputError(
                f"{title!r} has negative values, so it may be a negated loss, as from "
                f"scikit-learn's scorers; {options}"
            )
    if alone and flag is not None:
        return flag, "as you said"
    if "↑" in title or "↓" in title:
        return "↑" in title, "by its arrow"
    if known and not (is_loss and min(values, default=0) < 0):
        return known.higher_is_better, "by its name"
    if names.suggests_gain(title):
        return True, "by its name"
    if flag is not None and not (flag and is_loss and min(values, default=0) >= 0):
        return flag, "as you said"
    if is_loss:
        raise InputError(f"{title!r} looks like a loss or a cost; {options}")
    if hint and min(values, default=0) >= 0:
        raise InputError(
            f"{hint!r} suggests that the scores are losses; add --lower-is-better, "
            "or --higher-is-better"
        )
    return True, ASSUMED
