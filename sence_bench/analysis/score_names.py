"""The English names that ``compare`` recognises in a table, and how a name is matched to them."""

import fnmatch
import re
from collections.abc import Iterable
from functools import cache

# In lower case and without punctuation; * stands for any text.
_ERRORS = "*loss losses err oneerr *error errors *mse mae mape"
_AVERAGES = "average avg ave mean median"
NAMES = {
    # Whole headings.
    "method": "method *algorithm approach classifier model estimator learner team",
    "dataset": "dataset data problem task",
    "metric": "metric measure",
    "fold": "fold repeat repetition run seed resample",
    "score": "score value mean result",
    "index": "id idx index no nr unnamed*",
    # Whole names of rows or columns.
    "average": _AVERAGES,
    "summary": f"{_AVERAGES} total overall rank ranks ranking meanrank averagerank "
    "avgrank win wins wintieloss wtl pvalue",
    "count": "n count size year support cardinality density samples instances examples rows "
    "features attributes labels classes params parameters epoch* iteration* step steps folds runs "
    "num?*s numberof* noof* nsamples ninstances nfeatures nlabels nclasses",
    "numbered fold": "fold repeat repetition run seed resample split trial",
    "metric phrase": "*testscore *fmeasure *fscore",
    "known method": "svm svc knn mlknn randomforest xgboost lightgbm logisticregression "
    "naivebayes mlp sence lift rakel ecc binaryrelevance",
    "known dataset": "emotions yeast scene enron medical bibtex cal500 corel5k iris mnist cifar10",
    # Words within a name.
    "derived": "δ min max sum best diff difference delta gain improvement se sem stderr var "
    "variance ci ci[0-9]* rank time",
    "deviation": "std sd stdev stddev deviation",
    "error": _ERRORS,
    "loss": f"{_ERRORS} hamming hl rl oe cov coverage *msle smape mase nll brier ece crps wer cer "
    "eer fpr fnr fid perplexity ppl entropy deviance distance regret cost rank aic bic misclass* "
    "std stddev *time times seconds sec secs ms latency duration memory",
    "gain": "acc accuracy *f1 *auc auroc auprc ap map *prec *precision recall sensitivity r2 mcc "
    "specificity kappa jaccard *dcg mrr lrap bleu rouge *iou dice fscore fmeasure",
    "qualifier": "[0-9]* [fkmnprs] psp macro micro ma mi weighted sample* example instance label "
    "based mean avg average median test train* val validation cv fit predict inference total "
    "score neg measure ranking one zero log subset balanced roc pr root squared absolute rate top "
    "at cross",
}


@cache
def words(name: str) -> tuple[str, ...]:
    """``valLoss`` and ``Val. loss`` both give ``("val", "loss")``."""
    return tuple(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def squashed(name: str) -> str:
    return "".join(words(name))


@cache
def is_a(name: str, *kinds: str) -> bool:
    """Whether the whole name is listed under one of these kinds."""
    patterns = " ".join(NAMES[kind] for kind in kinds).split()
    return any(fnmatch.fnmatchcase(squashed(name), pattern) for pattern in patterns)


def mentions(name: str, *kinds: str) -> tuple[str, ...]:
    """The words of the name that are listed under one of these kinds."""
    return tuple(word for word in words(name) if is_a(word, *kinds))


def heads(heading: str, kind: str) -> bool:
    """Whether this is a heading of that kind, as ``Models`` and ``model_name`` are of methods."""
    return is_a(heading, kind) or is_a(re.sub("(s|name)$", "", squashed(heading)), kind)


def is_metric(name: str) -> bool:
    """Whether each word is a metric's: true of ``Macro F1``, but not of ``Focal loss``."""
    is_plain = mentions(name, "loss", "gain", "qualifier") == words(name)
    return is_a(name, "metric phrase") or (
        is_plain and bool(mentions(name, "loss", "gain") or "@" in name)
    )


def is_fold(name: str) -> bool:
    return name[-1:].isdigit() and is_a(squashed(name).rstrip("0123456789"), "numbered fold")


def suggests_loss(name: str) -> bool:
    return bool(mentions(name, "loss") or re.match(r"1 ?[-−]|.*↓", name))


def suggests_gain(name: str) -> bool:
    return bool(mentions(name, "gain")) or (is_metric(name) and "@" in name)


def subject(name: str) -> str:
    """What a column is about: ``f1`` for each of ``mean_f1``, ``F1`` and ``F1 (std)``."""
    others = {"mean", "avg", "standard", "dev", *mentions(name, "deviation")}
    return "".join(word for word in words(name) if word not in others)


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether an option gives this name, in any case, and perhaps with ``*`` for any text."""
    escaped = (pattern.casefold().replace("[", "[[]") for pattern in patterns)
    return any(fnmatch.fnmatchcase(name.casefold(), pattern) for pattern in escaped)


def quoted(name: str) -> str:
    """A name as it is typed after an option."""
    return name if name.isidentifier() else f'"{name}"'
