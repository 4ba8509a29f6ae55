"""The steps that prepare a data set once it is read: drop labels or rows, sample, and PCA."""

from dataclasses import replace

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

from sence_bench._utils.errors import InputError
from sence_bench.data.checking import encoder_of, index_of
from sence_bench.data.dataset import Dataset
from sence_bench.data.encoder import Matrix, Projection
from sence_bench.data.limits import check_shape
from sence_bench.data.recipe import CUT_LABELS, CUT_LEAST_ROWS_OF_A_FEATURE, CUT_ROWS, Recipe
from sence_bench.data.words import find_name, quoted


def apply_steps(dataset: Dataset, recipe: Recipe) -> Dataset:
    """Drop labels, then rows, then project; each step only if the recipe asks for it."""
    if recipe.cut:
        dataset = _sample(dataset, CUT_ROWS)
        dataset = _keep_commonest_labels(dataset, CUT_LABELS)
        dataset = _drop_rare_features(dataset, CUT_LEAST_ROWS_OF_A_FEATURE)
    if recipe.drop_labels or recipe.min_positives:
        dataset = _drop_labels(dataset, recipe.drop_labels, recipe.min_positives)
    if recipe.drop_unlabelled and not dataset.Y.any(axis=1).all():
        rows = np.flatnonzero(dataset.Y.any(axis=1))
        note = f"dropped {len(dataset.Y) - len(rows):,} rows with no label"
        dataset = _keep_rows(dataset, rows, note)
    if recipe.sample:
        dataset = _sample(dataset, recipe.sample)
    if recipe.pca_variance:
        dataset = _project(dataset, recipe.pca_variance)
    return dataset


def principal_axes(X: Matrix, variance: float) -> Projection:
    """Centred, unscaled PCA on the fewest axes that keep this share of the variance.

    Each axis is signed so that its largest loading is positive. The scatter matrix is formed as
    XᵀX − n·mmᵀ for sparse X, so that X is never made dense.
    """
    centre = np.asarray(X.mean(axis=0)).ravel()
    if isinstance(X, np.ndarray):
        X = X - centre
    mean = np.asarray(X.mean(axis=0)).ravel()
    gram = X.T @ X
    gram = gram if isinstance(gram, np.ndarray) else gram.toarray()
    spread, axes = linalg.eigh(gram - X.shape[0] * np.outer(mean, mean), driver="evd")
    kept = np.cumsum(spread[::-1])
    axes = axes[:, ::-1][:, : np.argmax(kept >= variance * kept[-1]) + 1]
    # Identical features tie for the largest loading. Rounding keeps noise from breaking the tie.
    largest = np.abs(axes).round(9).argmax(axis=0)
    axes = axes * np.sign(axes[largest, np.arange(axes.shape[1])])
    return Projection(centre, axes, mean @ axes)


def _drop_labels(dataset: Dataset, names: list[str], min_positives: int) -> Dataset:
    # A name may also be a label column's: one that was dropped unread, or "tree" for "tree=oak".
    columns = [label.partition("=")[0] for label in dataset.label_names]
    find = find_name([*dataset.label_names, *columns, *encoder_of(dataset).labels])
    if unknown := [name for name in names if find(name) is None]:
        raise InputError(
            f"{dataset.name} has no label {quoted(unknown)}; it has {quoted(dataset.label_names)}"
        )
    labels = np.array(dataset.label_names)
    unwanted = [str(find(name)) for name in names]
    whole_columns = [name for name in unwanted if name not in dataset.label_names]
    is_named = np.isin(labels, unwanted) | np.isin(columns, whole_columns)
    kept = ~is_named & (dataset.Y.sum(axis=0) >= min_positives)
    if not kept.any():
        raise InputError(f"{dataset.name}: drop_labels and min_positives leave no label")
    return _keep_labels(dataset, kept)


def _keep_commonest_labels(dataset: Dataset, n_labels: int) -> Dataset:
    """Of equally common labels, the earlier one stays."""
    n_positives = np.count_nonzero(dataset.Y, axis=0)
    commonest = np.argsort(-n_positives, kind="stable")[:n_labels]
    return _keep_labels(dataset, np.isin(np.arange(len(n_positives)), commonest))


def _keep_labels(dataset: Dataset, kept: np.ndarray) -> Dataset:
    if kept.all():
        return dataset
    labels = np.array(dataset.label_names)
    note = f"dropped {(~kept).sum()} of {len(kept)} labels: {quoted(labels[~kept], 10)}"
    return replace(
        dataset,
        Y=np.ascontiguousarray(dataset.Y[:, kept]),
        known=None if dataset.known is None else dataset.known[:, kept],
        label_names=labels[kept].tolist(),
        notes=(*dataset.notes, note),
    )


def _drop_rare_features(dataset: Dataset, least_rows: int) -> Dataset:
    """A table with categories or text stays whole, as each training fold encodes it anew."""
    encoder = encoder_of(dataset)
    n_rows_with = np.ravel((dataset.X != 0).sum(axis=0))
    kept = np.flatnonzero(n_rows_with >= least_rows)
    if encoder.non_numeric or len(kept) == len(n_rows_with):
        return dataset
    names = [dataset.feature_names[index] for index in kept]
    note = f"kept the {len(kept):,} of {len(n_rows_with):,} features in {least_rows} or more rows"
    return replace(
        dataset,
        X=dataset.X[:, kept],
        feature_names=names,
        encoder=replace(encoder, features=names),
        notes=(*dataset.notes, note),
    )


def _sample(dataset: Dataset, size: int) -> Dataset:
    n_rows = len(dataset.Y)
    if n_rows <= size:
        return dataset
    # RandomState's stream is frozen, so every version of NumPy draws the same rows.
    rows = np.sort(np.random.RandomState(0).permutation(n_rows)[:size])
    return _keep_rows(dataset, rows, f"sampled {size:,} of {n_rows:,} rows")


def _keep_rows(dataset: Dataset, rows: np.ndarray, note: str) -> Dataset:
    n_train = None if dataset.n_train is None else int((rows < dataset.n_train).sum())
    if not len(rows) or n_train in (0, len(rows)):
        raise InputError(f"{dataset.name}: {note}, which leaves none to train or test on")
    table = None if dataset.table is None else dataset.table.iloc[rows].reset_index(drop=True)
    return replace(
        dataset,
        X=dataset.X[rows],
        Y=dataset.Y[rows],
        table=table,
        groups=None if dataset.groups is None else dataset.groups[rows],
        known=None if dataset.known is None else dataset.known[rows],
        times=None if dataset.times is None else dataset.times[rows],
        index=index_of(dataset)[rows],
        n_train=n_train,
        notes=(*dataset.notes, note),
    )


def _project(dataset: Dataset, variance: float) -> Dataset:
    X = dataset.X
    n_features = X.shape[1]
    if np.isnan(X if isinstance(X, np.ndarray) else X.data).any():
        raise InputError(f"{dataset.name}: pca_variance cannot be used with missing values")
    check_shape(f"PCA of {dataset.name}", max(X.shape), n_features, dense=True)
    with threadpool_limits(1):  # the last bits must not depend on the number of cores
        projection = principal_axes(X, variance)
        scores = projection.apply(X)
    note = (
        f"reduced {n_features:,} features to {scores.shape[1]:,} by PCA of the whole set, "
        f"keeping {variance:.0%} of the variance"
    )
    names = [f"pc_{index + 1}" for index in range(scores.shape[1])]
    encoder = replace(encoder_of(dataset), projection=projection)
    notes = (*dataset.notes, note)
    return replace(dataset, X=scores, table=None, feature_names=names, encoder=encoder, notes=notes)
