"""Arrays put together from pieces of others. With few pieces, the result stays pending."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._core import ndarray, roll
from cudarray._fallback import host_copy
from cudarray._shapes import atleast_3d, ravel
from cudarray._tools import (
    along,
    deliver,
    normalize_axis_index,
    operands,
    with_ndim,
)

__all__ = [
    "append",
    "block",
    "column_stack",
    "concat",
    "concatenate",
    "dstack",
    "hstack",
    "roll",
    "stack",
    "vstack",
]


def _sequence(arrays: Any) -> list[ndarray]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"the arrays to join must be in a sequence, not a {type(arrays).__name__}")
    pieces = operands(*arrays)
    if not pieces:
        raise ValueError("there are no arrays to join")
    return pieces


def _in_common_dtype(
    pieces: list[ndarray], out: Any, dtype: DTypeLike | None, casting: str
) -> list[ndarray]:
    if out is not None:
        if dtype is not None:
            raise TypeError("give out or dtype, not both")
        dtype = getattr(out, "dtype", None)
    if dtype is None:
        dtypes = {piece.dtype for piece in pieces}
        if len(dtypes) == 1:
            return pieces
        dtype = np.result_type(*dtypes)
    return [piece.astype(dtype, casting=casting, copy=False) for piece in pieces]


def concatenate(
    arrays: Any,
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Any:
    """The arrays end to end along an axis that they have. With no axis, they are flattened."""
    pieces = _in_common_dtype(_sequence(arrays), out, dtype, casting)
    if axis is None:
        pieces, axis = [ravel(piece) for piece in pieces], 0
    is_fortran = (
        pieces[0].ndim > 1
        and all(piece._is_contiguous("F") for piece in pieces)
        and not all(piece._is_contiguous("C") for piece in pieces)
    )
    return deliver(_core.join(tuple(pieces), axis, is_fortran), out)


concat = concatenate


def stack(
    arrays: Any,
    axis: int = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Any:
    """Arrays of one shape side by side along a new axis."""
    pieces = _in_common_dtype(_sequence(arrays), out, dtype, casting)
    shape = pieces[0].shape
    for piece in pieces:
        if piece.shape != shape:
            raise ValueError(f"cannot stack arrays of shapes {shape} and {piece.shape}")
    axis = normalize_axis_index(axis, len(shape) + 1)
    key = along(axis, None)
    return deliver(_core.join(tuple([piece[key] for piece in pieces]), axis, False), out)


def hstack(tup: Any, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Any:
    """Joins along the second axis, or vectors end to end."""
    pieces = [with_ndim(piece, 1) for piece in _sequence(tup)]
    return concatenate(pieces, min(pieces[0].ndim - 1, 1), dtype=dtype, casting=casting)


def vstack(tup: Any, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Any:
    """Joins along the first axis, with vectors as rows."""
    pieces = [with_ndim(piece, 2) for piece in _sequence(tup)]
    return concatenate(pieces, 0, dtype=dtype, casting=casting)


def dstack(tup: Any) -> Any:
    """Joins along the third axis."""
    return concatenate([atleast_3d(piece) for piece in _sequence(tup)], 2)


def column_stack(tup: Any) -> Any:
    """Joins along the second axis, with vectors as columns."""
    return concatenate([a if a.ndim > 1 else a.reshape(a.size, 1) for a in _sequence(tup)], 1)


def append(arr: Any, values: Any, axis: int | None = None) -> Any:
    """A copy of `arr` with `values` after it."""
    return concatenate((arr, values), axis)


def _leaves(blocks: Any, depth: int) -> list[tuple[Any, int]]:
    if type(blocks) is tuple:
        raise TypeError("blocks are arranged by lists, not by tuples")
    if type(blocks) is not list:
        return [(blocks, depth)]
    if not blocks:
        raise ValueError("a list of blocks is empty")
    return [leaf for item in blocks for leaf in _leaves(item, depth + 1)]


def block(arrays: Any) -> Any:
    """Joins nested lists of blocks: the innermost along the last axis, and so on outwards."""
    leaves, depths = zip(*_leaves(arrays, 0), strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"the blocks lie at different depths, {min(depths)} and {max(depths)}")
    pieces = _in_common_dtype(operands(*leaves), None, None, "same_kind")
    ndim = max(depths[0], *[piece.ndim for piece in pieces])
    remaining = iter(pieces)

    def join(blocks: Any, axis: int) -> Any:
        if type(blocks) is list:
            return concatenate([join(item, axis + 1) for item in blocks], axis)
        return with_ndim(next(remaining), ndim)

    return join(arrays, -depths[0]) if depths[0] else pieces[0].copy()


def _whole_shifts(shift: Any, period: int) -> list[int]:
    amounts = np.atleast_1d(host_copy(shift))
    if amounts.ndim > 1:
        raise ValueError(f"a shift is a number or a sequence, not of shape {amounts.shape}")
    return [int(amount) % period for amount in amounts]


_core.set_hook("whole_shifts", _whole_shifts)
