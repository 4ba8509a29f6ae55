"""What the names in a table of scores suggest: a metric, a fold, a count, a summary.

A name that merely suggests something leads to a refusal, which an option settles.
"""

import re
from collections.abc import Collection

_ROLES = {
    "dataset": "dataset|data|problem|task",
    "method": "method|(comparing)?algorithm|approach|classifier|model|estimator|learner|team",
    "metric": "metric|measure",
    "fold": "fold|repeat|repetition|run|seed|resample",
    "score": "score|value|mean|result",
    "index": r"|id|idx|index|no|nr|unnamed\d+",
}
_ERRORS = "loss(es)?|err|errors?|r?mse|mae|mape|(hamming|ranking|log)loss|one(err|error)"
_LOSS = (
    rf"{_ERRORS}|hamming|[hr]loss|hl|rl|oe|cov|coverage|r?msle|smape|mase|nll|brier|ece|crps|[wce]er"
    "|fpr|fnr|fid|perplexity|ppl|entropy|deviance|distance|regret|cost|rank|aic|bic"
    "|misclassification|misclassified|std|stddev"
    "|(run|fit|train|test)?times?|seconds|secs?|ms|latency|duration|memory"
)
_GAIN = (
    "acc|accuracy|(macro|micro|ma|mi)?(f1|auc)|au(ro|pr)c|m?ap|(avg|average)?(prec|precision)"
    "|recall|sensitivity|specificity|r2|mcc|kappa|jaccard|n?dcg|mrr|lrap|bleu|rouge|m?iou|dice"
    "|fscore|fmeasure"
)
_QUALIFIER = (
    r"\d+|[fkmnps]|macro|micro|ma|mi|weighted|samples?|example|instance|label|based|mean|avg|average"
    "|median|test|train|training|val|validation|cv|fit|predict|inference|total|score|measure|neg"
    "|ranking|one|zero|log|subset|balanced|roc|pr|root|squared|absolute|rate|top|at|cross"
)
_DEVIATION = "std|sd|stdev|stddev|dev|standard|deviation"
_SUMMARY = (
    "(average|avg|ave|mean|median|total|overall)?(ranks?|ranking)?|wins?(tieloss)?|wtl|pvalue"
)
_COUNT = (
    r"(n|num|no|numberof|noof)?(samples|instances|examples|rows|features|attributes|labels|classes"
    r"|params|parameters|epochs?|iterations?|steps?|folds|runs)|n|count|size|year|support"
    "|cardinality|density"
)
_DERIVED = "δ|min|max|sum|best|diff(erence)?|delta|gain|improvement|se|sem|stderr|var|variance|ci"
_PARAMETER = r"[ck]|lr|alpha|beta|gamma|lambda|depth|maxdepth|learningrate|batchsize|threshold"
_FAMOUS = {
    "method": "svm|svc|knn|mlknn|randomforest|xgboost|lightgbm|logisticregression|naivebayes|mlp"
    "|sence|lift|rakel|ecc|binaryrelevance",
    "dataset": "emotions|yeast|scene|enron|medical|bibtex|cal500|corel5k|iris|mnist|cifar10",
}


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def squashed(name: str) -> str:
    return "".join(words(name))


def role(name: str) -> str:
    """What a column under this heading holds, if the heading says."""
    for found, pattern in _ROLES.items():
        if re.fullmatch(f"({pattern})" + "(s|name)?" * (found != "index"), squashed(name)):
            return found
    return ""


def is_metric(name: str) -> bool:
    """``Macro F1`` and ``fit_time`` are; ``Focal loss`` and ``SVM_f1`` say more than a metric."""
    known = all(re.fullmatch(f"{_LOSS}|{_GAIN}|{_QUALIFIER}", word) for word in words(name))
    is_phrase = re.fullmatch(r".*(testscore|fmeasure|fscore)|(ps)?[pr]\d+", squashed(name))
    return known and bool(metric_words(name) or (is_phrase and len(words(name)) > 1))


def metric_words(name: str) -> tuple[str, ...]:
    return _matching(f"{_LOSS}|{_GAIN}", name)


def suggests_loss(name: str) -> bool:
    if re.search("hamming(score|acc)|reciprocal|rankcorr", squashed(name)):
        return False
    return bool(_matching(_LOSS, name) or re.match(r"1 ?[-−]|.*↓", name))


def says_lower_is_better(text: str) -> bool:
    """Whether a title or a footnote speaks of a loss, and of nothing else that may be meant."""
    says_so = re.search(r"(lower|smaller|less)\b.{0,20}\bbetter", text, re.IGNORECASE)
    return bool(says_so) or (suggests_loss(text) and not _matching(_GAIN, text))


def suggests_gain(name: str) -> bool:
    return bool(_matching(_GAIN, name)) and not suggests_loss(name)


def mentions_error(text: str) -> bool:
    """Stricter than ``suggests_loss``, for the names of files and sheets, which say much else."""
    return bool(_matching(_ERRORS, text))


def is_negated(name: str) -> bool:
    return bool(_matching("neg|negated", name))


def is_fold(name: str) -> bool:
    return bool(re.fullmatch(rf"({_ROLES['fold']}|split|trial)\d+", squashed(name)))


def is_summary(name: str) -> bool:
    return bool(squashed(name) and re.fullmatch(_SUMMARY, squashed(name)))


def is_deviation(name: str) -> bool:
    return name == "±" or bool(_matching("std|sd|stdev|stddev|deviation", name))


def extras(found: Collection[str]) -> list[str]:
    """The summaries among these names, and the deviations of other names."""
    subjects = {"", *(subject(name) for name in found if not is_deviation(name))}
    return [n for n in found if is_summary(n) or (is_deviation(n) and subject(n) in subjects)]


def subject(name: str) -> str:
    """What ``mean_f1``, ``F1`` and ``F1 (std)`` have in common."""
    return "".join(w for w in words(name) if not re.fullmatch(f"mean|avg|{_DEVIATION}", w))


def famous(names: Collection[str], axis: str) -> list[str]:
    """The names that are those of well-known methods, or data sets."""
    return [name for name in names if re.fullmatch(_FAMOUS[axis], squashed(name))]


def doubt(name: str, axis: str, subjects: Collection[str]) -> str:
    """What this name looks like, if not like one of its axis. ``subjects`` are its neighbours'."""
    if axis == "fold":
        return "scores on the training rows" if _matching("train(ing)?", name) else ""
    if re.fullmatch(_COUNT, squashed(name)) or re.match(r"#|(n|num|param)_", name.casefold()):
        return "a count or a parameter"
    if axis == "metric" and re.fullmatch(_PARAMETER, squashed(name)):
        return "a parameter"
    rest = re.sub(rf"^rank_|[\W_]+({_DERIVED}|rank|time)\d*\W*$", "", name.casefold())
    if re.fullmatch(_DERIVED, squashed(name)) or (
        rest != name.casefold() and subject(rest) in subjects
    ):
        return "a figure about the scores"
    if axis == "method" and name == "p":
        return "a p-value"
    if axis == "dataset" and not is_metric(name):
        sums_up = _matching("avg|average|mean|overall|ranks?", name) or name == "All"
        return "a summary" if sums_up else ""
    return ""


def _matching(pattern: str, name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if re.fullmatch(pattern, word))
