"""Diagonals and triangles of matrices."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._compaction import nonzero
from cudarray._core import (
    as_strided,
    asarray,
    diagonal,
    generic,
    ndarray,
    positions,
    where,
)
from cudarray._fallback import host_copy
from cudarray._repeating import resize
from cudarray._shapes import ravel
from cudarray._tools import device_of, method

__all__ = [
    "diag",
    "diag_indices",
    "diag_indices_from",
    "diagflat",
    "diagonal",
    "eye",
    "fill_diagonal",
    "identity",
    "mask_indices",
    "trace",
    "tri",
    "tril",
    "tril_indices",
    "tril_indices_from",
    "triu",
    "triu_indices",
    "triu_indices_from",
]

_LONG_DIAGONAL = 128


def _offsets(rows: int, columns: int | None, device: str | None) -> Any:
    """The number of the diagonal that each element of a matrix lies on."""
    columns = rows if columns is None else columns
    return positions(columns, device) - positions(rows, device)[:, None]


def _count(n: Any) -> int:
    """The length of `arange(n)`."""
    return math.ceil(n) if n > 0 else 0


def _is_sparse_work(size: int, device: str) -> bool:
    """Whether writing a diagonal into zeros beats testing each element, which would fuse."""
    return device == "cpu" and size >= _LONG_DIAGONAL


def _with_diagonal(zeros: ndarray, k: int, values: Any) -> ndarray:
    corner = zeros[max(-k, 0) :, max(k, 0) :]
    # Nothing but zeros would be left to the operating system, which is slower for pages that the
    # diagonal goes on to touch.
    corner[:1, :1] = 1
    fill_diagonal(corner, values)
    return zeros


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = float,
    order: str = "C",
    *,
    device: str | None = None,
    like: Any = None,
) -> Any:
    """A matrix with ones on diagonal `k` and zeros elsewhere."""
    offsets, k = _offsets(N, M, device or device_of(like)), operator.index(k)
    if _is_sparse_work(min(offsets.shape), offsets.device):
        zeros = _core.full(offsets.shape, 0, np.dtype(dtype), order, offsets.device)
        return _with_diagonal(zeros, k, 1)
    return (offsets == k).astype(np.dtype(dtype), order)


def identity(n: int, dtype: DTypeLike | None = None, *, like: Any = None) -> Any:
    """The identity matrix."""
    return eye(n, dtype=dtype, like=like)


def tri(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = float, *, like: Any = None
) -> Any:
    """A matrix with ones on and below diagonal `k`, and zeros above."""
    rows = _count(N)
    columns = rows if M is None else _count(M)
    return (_offsets(rows, columns, device_of(like)) <= k).astype(np.dtype(dtype))


def _offsets_in(m: ndarray) -> Any:
    if m.ndim == 0:
        raise TypeError("an array without axes has no triangle")
    return _offsets(m.shape[-2:][0], m.shape[-1], m.device)


def tril(m: Any, k: int = 0) -> ndarray:
    """A copy with zeros above diagonal `k` of the last two axes."""
    m = asarray(m)
    return where(_offsets_in(m) <= k, m, False)


def triu(m: Any, k: int = 0) -> ndarray:
    """A copy with zeros below diagonal `k` of the last two axes."""
    m = asarray(m)
    return where(_offsets_in(m) >= k, m, False)


def mask_indices(n: int, mask_func: Any, k: Any = 0) -> tuple[ndarray, ...]:
    """The indices that `mask_func`, such as `triu`, leaves of an `n` by `n` matrix."""
    return nonzero(mask_func(_core.full((n, n), 1, int, "C", None), k))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """The indices on and below diagonal `k` of an `n` by `m` matrix."""
    return nonzero(tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """The indices on and above diagonal `k` of an `n` by `m` matrix."""
    return nonzero(~tri(n, m, k - 1, bool))


def _lower_part(arr: Any, k: int) -> Any:
    arr = asarray(arr)
    if arr.ndim != 2:
        raise ValueError(f"expected a matrix, not shape {arr.shape}")
    return tril(_core.full(arr.shape, True, bool, "C", arr.device), k)


def tril_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ...]:
    """The indices on and below diagonal `k` of the matrix `arr`."""
    return nonzero(_lower_part(arr, k))


def triu_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ...]:
    """The indices on and above diagonal `k` of the matrix `arr`."""
    return nonzero(~_lower_part(arr, k - 1))


@method(generic)
def trace(
    a: Any,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Any:
    """The sum along a diagonal."""
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype, out)


def diag(v: Any, k: int = 0) -> ndarray:
    """Diagonal `k` of a matrix, or the matrix that has a vector as that diagonal."""
    v, k = asarray(v), operator.index(k)
    if v.ndim == 2:
        return diagonal(v, k)
    if v.ndim != 1:
        raise ValueError(f"diag takes a vector or a matrix, not an array of shape {v.shape}")
    shape = (v.size + abs(k),) * 2
    if _is_sparse_work(v.size, v.device):
        return _with_diagonal(_core.full(shape, 0, v.dtype, "C", v.device), k, v)
    square = where(_offsets(v.size, None, v.device) == 0, v, False)
    if k == 0:
        return square
    zeros = _core.full(shape, 0, v.dtype, "C", v.device)
    return _core.updated(zeros, square, (max(-k, 0), max(k, 0))) if v.size else zeros


def diagflat(v: Any, k: int = 0) -> ndarray:
    """The matrix that has the elements of `v` as diagonal `k`."""
    return diag(ravel(v), k)


def _check_has_main_diagonal(a: Any, may_be_oblong: bool) -> None:
    if a.ndim < 2 or (len(set(a.shape)) > 1 and not may_be_oblong):
        raise ValueError(f"an array of shape {a.shape} has no main diagonal")


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """The indices of the main diagonal of an array with `ndim` axes of length `n`."""
    return (positions(_count(n), None),) * ndim


def diag_indices_from(arr: Any) -> tuple[ndarray, ...]:
    """The indices of the main diagonal of `arr`."""
    _check_has_main_diagonal(arr, may_be_oblong=False)
    return (positions(len(arr), device_of(arr)),) * int(arr.ndim)


def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    """Writes `val`, repeated as needed, to the main diagonal."""
    if type(a) is not ndarray:
        np.fill_diagonal(a, host_copy(val), wrap)
        return
    _check_has_main_diagonal(a, may_be_oblong=a.ndim == 2)
    if wrap and a.ndim == 2:
        a.flat[:: a.shape[1] + 1] = val
    elif np.size(val):
        line = as_strided(a, min(a.shape), sum(a.strides), 0, a._writeable)
        line[...] = resize(asarray(val, a.dtype, a.device), line.size) if np.ndim(val) else val
