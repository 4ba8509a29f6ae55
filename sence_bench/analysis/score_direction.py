"""Whether higher or lower is better, for each metric in a table of scores."""

import re

import pandas as pd

from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import Table
from sence_bench.analysis.score_layout import Choices
from sence_bench.analysis.score_names import quoted
from sence_bench.metrics import METRICS, Metric

ASSUMED = "assumed"
_AS_SAID = "as you said"


def known_metric(title: str) -> Metric | None:
    """The built-in metric of this name, whatever its case and punctuation."""
    subject = names.subject(title)
    return next((m for m in METRICS.values() if subject == names.squashed(m.name)), None)


def direction(
    table: Table, title: str, scores: pd.Series, choices: Choices, is_alone: bool
) -> tuple[bool, str]:
    """Whether higher is better, and the reason. ``is_alone`` if the table has no other metric."""
    is_minimized = names.matches(title, choices.minimize)
    is_maximized = names.matches(title, choices.maximize)
    if is_minimized and is_maximized:
        raise table.error(f"both --minimize and --maximize name {title!r}")
    if is_minimized or is_maximized:
        return is_maximized, _AS_SAID

    flag = choices.higher_is_better
    known = known_metric(title)
    is_loss = not known.higher_is_better if known else names.suggests_loss(title)
    has_arrow = "↑" in title or "↓" in title
    options = f"add --minimize {quoted(title)} if lower is better, or --maximize {quoted(title)}"
    if scores.min() < 0 and not has_arrow:
        is_negated = bool({"neg", "negated"} & set(names.words(title))) and scores.max() <= 0
        if is_negated and not (is_alone and flag is False):
            return True, "a negated loss"
        if is_loss and flag:
            return True, _AS_SAID
        if is_loss or is_negated:
            raise table.error(f"{title!r} has negative values, like a negated loss; {options}")
    if is_alone and flag is not None:
        return flag, _AS_SAID

    if has_arrow or known or (names.suggests_gain(title) and not is_loss):
        higher = "↑" in title if has_arrow else not is_loss
        if flag is not None and flag != higher:
            given = "--higher-is-better" if flag else "--lower-is-better"
            raise table.error(f"{given} and the name {title!r} disagree; {options}")
        return higher, "by its arrow" if has_arrow else "by its name"
    if flag is False or (flag and not is_loss):
        return flag, _AS_SAID
    if is_loss:
        raise table.error(f"{title!r} looks like a loss or a cost; {options}")
    if not is_alone:
        raise table.error(
            f"{title!r} is not a known metric; {options}, or --ignore {quoted(title)} if it is none"
        )
    return True, ASSUMED


def check_no_hint_of_a_loss(table: Table, hints: list[str]) -> None:
    """Refuse to assume that higher is better if a text around the scores says otherwise."""
    for hint in hints:
        says_so = re.search(r"(?i)(lower|smaller|less)\b.{0,20}\bbetter", hint)
        names_a_loss = names.suggests_loss(hint) and not names.mentions(hint, "gain")
        if says_so or names_a_loss:
            raise table.error(
                f"{hint!r} suggests that the scores are losses; add --lower-is-better, "
                "or --higher-is-better"
            )
