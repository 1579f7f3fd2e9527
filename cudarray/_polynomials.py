"""Polynomials over many points. Arithmetic on their few coefficients is left to the fallback."""

import itertools
import operator
import warnings
from typing import Any

import numpy as np

import cudarray
from cudarray import _core
from cudarray._core import asarray, ndarray, positions, where
from cudarray._creation import ones_like
from cudarray._fallback import fallback, host_copy
from cudarray._tools import device_of, operands
from cudarray._ufuncs import sqrt

__all__ = ["polyfit", "polyval", "vander"]


def polyval(p: Any, x: Any) -> Any:
    """The polynomial with coefficients `p`, highest power first, at `x`."""
    if isinstance(x, np.poly1d):
        return np.polyval(host_copy(p), x)
    x = asarray(x, None, device_of(x, p))
    result = _core.full(x.shape, 0, x.dtype, "C", x.device)
    for coefficient in p if type(p) is ndarray else np.asarray(p):
        result = result * x + coefficient
    return result


def vander(x: Any, N: int | None = None, increasing: bool = False) -> Any:
    """The matrix whose columns are the first `N` powers of the vector `x`, the highest first."""
    x = asarray(x)
    if x.ndim != 1:
        raise ValueError(f"vander takes a vector, not an array of shape {x.shape}")
    count = x.size if N is None else operator.index(N)
    column = x.astype(np.promote_types(x.dtype, int))[:, None]
    if 1 < count <= _core.MOST_PENDING_PIECES:  # so few columns are made in one pass
        columns = [ones_like(column), *itertools.accumulate([column] * (count - 1), operator.mul)]
        return _core.join(tuple(columns if increasing else reversed(columns)), 1, False)
    powers = where(positions(count, x.device) == 0, 1, column).cumprod(1)
    return powers if increasing else powers[:, ::-1].copy()


def polyfit(
    x: Any, y: Any, deg: int, rcond: Any = None, full: bool = False, w: Any = None, cov: Any = False
) -> Any:
    """The coefficients, highest power first, of the least-squares polynomial through the points.

    `full` and `cov` take the fallback.
    """
    if full or cov:
        return fallback(np.polyfit, x, y, deg, rcond, full, w, cov)
    x, y = (values + 0.0 for values in operands(x, y))
    if deg < 0:
        raise ValueError(f"a polynomial cannot have the degree {deg}")
    if x.ndim != 1 or x.size == 0 or y.ndim not in (1, 2) or len(y) != len(x):
        raise TypeError(f"cannot fit values of shape {y.shape} at points of shape {x.shape}")
    powers = vander(x, int(deg) + 1)
    if w is not None:
        w = asarray(w, None, x.device) + 0.0
        if w.shape != x.shape:
            raise TypeError(f"weights of shape {w.shape} do not fit points of shape {x.shape}")
        powers, y = powers * w[:, None], (y.T * w).T
    lengths = sqrt((powers * powers).sum(0))  # columns of one size are better conditioned
    rcond = len(x) * np.finfo(x.dtype).eps if rcond is None else rcond
    coefficients, _, rank, _ = cudarray.linalg.lstsq(powers / lengths, y, rcond)
    if rank < len(lengths):
        warnings.warn("the fit is poorly conditioned", np.exceptions.RankWarning, stacklevel=2)
    return (coefficients.T / lengths).T
