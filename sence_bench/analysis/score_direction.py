"""Which way is better, for each metric in anybody's table of scores."""

from collections.abc import Sequence
from functools import cache

from sence_bench._utils.errors import InputError
from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_layout import Choices, matches, quoted
from sence_bench.metrics import METRICS, Metric

ASSUMED = "assumed"
_SAID = "as you said"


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
        return higher, _SAID
    known, flag = known_metric(title), choices.higher_is_better
    is_loss = not known.higher_is_better if known else names.suggests_loss(title)
    has_negatives, has_arrow = min(values, default=0) < 0, "↑" in title or "↓" in title
    if has_negatives and not has_arrow:
        negated = names.is_negated(title) and max(values) <= 0
        if negated and not (alone and flag is False):
            return True, "a negated loss"
        if (is_loss or negated) and flag:
            return True, _SAID
        if is_loss or negated:
            raise InputError(
                f"{title!r} has negative values; if it is a negated loss, as scikit-learn's "
                f"scorers give, add --maximize {quoted(title)}, and else --minimize {quoted(title)}"
            )
    if alone and flag is not None:
        return flag, _SAID
    if has_arrow:
        return "↑" in title, "by its arrow"
    if known or names.suggests_gain(title):
        return not is_loss, "by its name"
    if flag is False or (flag and not is_loss):
        return flag, _SAID
    if is_loss:
        raise InputError(
            f"{title!r} looks like a loss or a cost; add --minimize {quoted(title)} if lower is "
            f"better, or --maximize {quoted(title)}"
        )
    if hint and not has_negatives:
        raise InputError(
            f"{hint!r} suggests that the scores are losses; add --lower-is-better, "
            "or --higher-is-better"
        )
    return True, ASSUMED
