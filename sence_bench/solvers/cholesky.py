"""The inverse of a Cholesky factor, in float32."""

import numpy as np
from scipy.linalg import blas, lapack

_LEAF = 64


def inverse_factor(matrix: np.ndarray) -> np.ndarray:
    """L⁻¹ for ``matrix`` = LLᵀ, of which only the lower triangle is read.

    Working by halves puts nearly all the arithmetic into matrix products. At a few hundred rows
    that is several times faster than OpenBLAS's ``potrf`` and ``trtri``.
    """
    size = len(matrix)
    if size <= _LEAF:
        factor, failed = lapack.spotrf(matrix, lower=1)
        if failed:
            raise np.linalg.LinAlgError("the matrix is not positive definite")
        return lapack.strtri(factor, lower=1, overwrite_c=1)[0]
    half = (size + 16) // 32 * 16
    first = inverse_factor(matrix[:half, :half])
    corner = blas.strmm(1, first, matrix[half:, :half], side=1, lower=1, trans_a=1)
    second = inverse_factor(blas.ssyrk(-1, corner, beta=1, c=matrix[half:, half:], lower=1))
    corner = blas.strmm(-1, first, corner, side=1, lower=1, overwrite_b=1)
    inverse = np.empty((size, size), np.float32, order="F")
    inverse[:half, :half], inverse[:half, half:], inverse[half:, half:] = first, 0, second
    inverse[half:, :half] = blas.strmm(1, second, corner, lower=1, overwrite_b=1)
    return inverse
