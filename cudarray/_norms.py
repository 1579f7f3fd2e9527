"""Norms of vectors, and those of matrices that need no factorization."""

from typing import Any

import numpy as np

from cudarray._core import asarray, matmul
from cudarray._ufuncs import absolute, sqrt


def inexact(x: Any) -> Any:
    """`x` as an array, with integers and booleans as float64."""
    a = asarray(x)
    return a if a.dtype.kind in "fc" else a.astype(float)


def vector_norm(a: Any, order: Any, axes: tuple[int, ...], keepdims: bool) -> Any:
    if isinstance(order, str):
        raise ValueError(f"{order!r} is not a norm of vectors")
    if order is None or order == 2:
        squares = a.real * a.real + a.imag * a.imag if a.dtype.kind == "c" else a * a
        return sqrt(squares.sum(axes, keepdims=keepdims))
    sizes = absolute(a)
    if order == np.inf:
        return sizes.max(axes, keepdims=keepdims, initial=0)
    if order == -np.inf:
        return sizes.min(axes, keepdims=keepdims)
    if order == 0:
        return (a != 0).sum(axes, keepdims=keepdims).astype(sizes.dtype)
    if order == 1:
        return sizes.sum(axes, keepdims=keepdims)
    return (sizes ** float(order)).sum(axes, keepdims=keepdims) ** (1 / float(order))


def whole_norm(a: Any, keepdims: bool) -> Any:
    """The 2-norm of all the elements.

    As in NumPy, the BLAS takes a dense array in host memory. Not so in float32, where its sum would
    be far less accurate than that of a pending array.
    """
    suits_blas = a.device == "cpu" and a.dtype == float and a.flags.forc and not keepdims
    if suits_blas and a.residency.host == a.nbytes:
        flat = a.ravel("K")
        return sqrt(matmul(flat, flat))
    return vector_norm(a, 2, tuple(range(a.ndim)), keepdims)


def entrywise_norm(matrices: Any, order: Any) -> Any:
    """The norm of each matrix in the last two axes."""
    if order in (None, "fro", "f"):
        return vector_norm(matrices, 2, (-2, -1), False)
    if order not in (1, -1, np.inf, -np.inf):
        raise ValueError(f"{order!r} is not a norm of matrices")
    sums = absolute(matrices).sum(-2 if order in (1, -1) else -1)
    return sums.max(-1, initial=0) if order > 0 else sums.min(-1)
