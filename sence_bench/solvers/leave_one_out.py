"""Kernel ridge regression, and the score that each training row would get if it were left out.

The kernel is exp(−‖x − x′‖ / width), where the width is the mean distance. The Gaussian one has
the squared distance, and a third of its mean. The targets are the labels less their means. Leaving
a row out changes neither the width nor those means. The rows in each of ``groups`` are left out
together, and any other row on its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.linalg import solve
from scipy.linalg import blas, get_lapack_funcs
from sklearn.utils import gen_batches

from sence_bench.solvers.distances import Anchors
from sence_bench.solvers.sparse_distances import SparseAnchors, anchors_of

BLOCK = 2048
# Added to the diagonal of the landmarks' kernel matrix, which equal rows would make singular.
JITTER = 0.01


@dataclass(frozen=True)
class Kernel:
    anchors: Anchors | SparseAnchors
    width: float
    gaussian: bool = False

    @classmethod
    def fit_transform(cls, X: Any, gaussian: bool = False) -> tuple["Kernel", np.ndarray]:
        """The kernel anchored at the rows of ``X``, and its float32 matrix on them."""
        anchors = anchors_of(X)
        n_samples = X.shape[0]
        distances = _distances(anchors.squared_distances(), gaussian)
        total = float(distances.sum(axis=1).sum(dtype=float))
        mean = total / (n_samples * (n_samples - 1)) if total else 1.0
        kernel = cls(anchors, mean / 3 if gaussian else mean, gaussian)
        return kernel, kernel._similarities(distances).T  # in the order that LAPACK overwrites

    def transform(self, X: Any) -> np.ndarray:
        """The kernel's values, rows by anchors, in float32."""
        return self._similarities(_distances(self.anchors.squared_distances_to(X), self.gaussian)).T

    def _similarities(self, distances: np.ndarray) -> np.ndarray:
        distances /= -self.width
        return np.exp(distances, out=distances)


@dataclass(frozen=True)
class Ridge:
    kernel: Kernel
    coef: np.ndarray  # anchors by labels
    means: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        return self.kernel.transform(X).astype(float) @ self.coef + self.means

    def with_anchors_of(self, other: "Ridge") -> "Ridge":
        """The same model, without its own copy of the rows that ``other`` is anchored at too."""
        return replace(self, kernel=replace(self.kernel, anchors=other.kernel.anchors))


def exact_ridge(
    X: Any, Y: np.ndarray, penalty: float, groups: Sequence[np.ndarray] = (), gaussian: bool = False
) -> tuple[Ridge, np.ndarray]:
    """The model, and the leave-one-out scores of its training rows.

    With A = (K + λI)⁻¹ and α = A(Y − means), leaving out row i makes its residual αᵢ / Aᵢᵢ. And
    with K + λI = LLᵀ, A = L⁻ᵀL⁻¹, so Aᵢᵢ is the squared length of column i of L⁻¹. The residuals
    of a group G are (A_GG)⁻¹α_G.
    """
    kernel, matrix = Kernel.fit_transform(X, gaussian)
    inverse = _inverse_factor(matrix, penalty)
    means = Y.mean(axis=0)
    half_solved = blas.strmm(1, inverse, Y - means, lower=1)
    coef = blas.strmm(1, inverse, half_solved, lower=1, trans_a=1).astype(float)
    diagonal = np.einsum("ij,ij->j", inverse, inverse)
    left_out = Y - coef / diagonal[:, np.newaxis]
    for rows in groups:
        columns = inverse[:, rows]
        left_out[rows] = Y[rows] - solve(columns.T @ columns, coef[rows].astype(np.float32))
    return Ridge(kernel, coef, means), left_out


def landmark_ridge(
    X: Any,
    Y: np.ndarray,
    penalty: float,
    landmarks: np.ndarray,
    groups: Sequence[np.ndarray] = (),
    gaussian: bool = False,
) -> tuple[Ridge, np.ndarray]:
    """The same for Nyström's form of the kernel on the rows ``landmarks``, in two passes over X.

    With LLᵀ the landmarks' own kernel matrix, a row's features are φ = L⁻¹k(x), and ridge
    regression on them is linear. Leaving out row i divides its residual by 1 − hᵢ, where
    hᵢ = φᵢᵀ(ΦᵀΦ + λI)⁻¹φᵢ. With ΦᵀΦ + λI = MMᵀ, that is the squared length of M⁻¹L⁻¹k(xᵢ).
    With these vectors as the rows of W, a group's residuals are multiplied by (I − WWᵀ)⁻¹.
    """
    kernel, matrix = Kernel.fit_transform(X[landmarks], gaussian)
    to_features = _inverse_factor(matrix, JITTER)
    means = Y.mean(axis=0)
    blocks = list(gen_batches(len(Y), BLOCK))

    def mapped(triangle: np.ndarray, block: slice | np.ndarray) -> np.ndarray:
        similarities = kernel.transform(X[block])
        return blas.strmm(1, triangle, similarities, side=1, lower=1, trans_a=1, overwrite_b=1)

    # These sums grow with the rows, and in float32 their rounding would outgrow the penalty.
    gram = np.zeros((len(landmarks), len(landmarks)), order="F")
    moments = np.zeros((len(landmarks), Y.shape[1]))
    for block in blocks:
        features = mapped(to_features, block)
        gram += blas.ssyrk(1, features, trans=1, lower=1)
        moments += features.T @ (Y[block] - means).astype(np.float32)
    inverse = _inverse_factor(gram, penalty)
    weights = inverse @ moments
    to_whitened = blas.strmm(1, inverse, to_features, lower=1)

    left_out = np.empty(Y.shape)
    for block in blocks:
        whitened = mapped(to_whitened, block)
        leverages = np.einsum("ij,ij->i", whitened, whitened)[:, np.newaxis]
        residuals = Y[block] - means - whitened @ weights.astype(np.float32)
        left_out[block] = Y[block] - residuals / (1 - leverages)

    for batch in _batches([rows for rows in groups if len(rows) <= BLOCK]):
        whitened = mapped(to_whitened, np.concatenate(batch)).astype(float)
        ends = np.cumsum([len(rows) for rows in batch])
        for rows, W in zip(batch, np.split(whitened, ends[:-1]), strict=True):
            residuals = Y[rows] - means - W @ weights
            left_out[rows] = Y[rows] - solve(np.eye(len(rows)) - W @ W.T, residuals)
    for rows in (rows for rows in groups if len(rows) > BLOCK):
        # So large a group is taken out of the sums block by block, and the rest is solved anew.
        parts = [rows[block] for block in gen_batches(len(rows), BLOCK)]
        gram = np.eye(len(landmarks))
        moments = weights.copy()
        for part in parts:
            W = mapped(to_whitened, part).astype(float)
            gram -= W.T @ W
            moments -= W.T @ (Y[part] - means)
        others_weights = solve(gram, moments)
        for part in parts:
            left_out[part] = mapped(to_whitened, part) @ others_weights + means
    return Ridge(kernel, to_whitened.T @ weights, means), left_out


def _batches(groups: Sequence[np.ndarray]) -> Iterator[list[np.ndarray]]:
    """Lists of whole groups, with about a block of rows in each."""
    starts = np.cumsum([0, *map(len, groups)])[:-1]
    for _, batch in groupby(zip(starts, groups, strict=True), lambda pair: pair[0] // BLOCK):
        yield [rows for _, rows in batch]


def _inverse_factor(matrix: np.ndarray, shift: float) -> np.ndarray:
    """L⁻¹ for ``matrix`` + shift·I = LLᵀ, in the memory of ``matrix``, from its lower triangle."""
    factorise, invert = get_lapack_funcs(("potrf", "trtri"), (matrix,))
    np.fill_diagonal(matrix, matrix.diagonal() + shift)
    factor, failed = factorise(matrix, lower=1, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("the kernel matrix is not positive definite")
    return invert(factor, lower=1, overwrite_c=1)[0]


def _distances(squared: np.ndarray, gaussian: bool) -> np.ndarray:
    return squared if gaussian else np.sqrt(squared, out=squared)
