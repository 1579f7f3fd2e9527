"""Arrays that repeat the elements of another."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cudarray import _core
from cudarray._core import as_strided, asarray, broadcast_to, generic, ndarray
from cudarray._scans import cumsum
from cudarray._searching import searchsorted
from cudarray._shapes import ravel
from cudarray._small_work import by_numpy
from cudarray._tools import (
    along,
    method,
    normalize_axis_index,
    tuple_of_ints,
    with_ndim,
)

__all__ = ["repeat", "resize", "tile"]


def _repeated(a: ndarray, outer: Sequence[int], inner: Sequence[int]) -> ndarray:
    """Repeats each whole axis `outer` times, and each element along it `inner` times."""
    if min(*outer, *inner, 0, 0) < 0:
        raise ValueError(f"cannot repeat {min(*outer, *inner)} times")
    axes = [
        pair
        for times, extent, stride, each in zip(outer, a.shape, a.strides, inner, strict=True)
        for pair in ((times, 0), (extent, stride), (each, 0))
        if pair[0] != 1
    ]
    spread = as_strided(a, [extent for extent, _ in axes], [stride for _, stride in axes])
    return spread.copy().reshape(list(map(math.prod, zip(outer, a.shape, inner, strict=True))))


def tile(A: Any, reps: Any) -> ndarray:
    """`A` laid out `reps` times along each axis."""
    reps = tuple_of_ints(reps)
    a = with_ndim(asarray(A), len(reps))
    return _repeated(a, (1,) * (a.ndim - len(reps)) + reps, (1,) * a.ndim)


@method(generic)
def repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    """Each element `repeats` times in a row, along an axis or flattened."""
    a = asarray(a)
    if axis is None or a.ndim == 0:
        a, axis = a.reshape(a.size), axis or 0
    axis = normalize_axis_index(axis, a.ndim)
    if type(repeats) is not int:
        if isinstance(repeats, (ndarray, np.ndarray)) and repeats.dtype.kind not in "biu":
            raise TypeError(f"repeats must be integers, not {repeats.dtype}")
        counts = asarray(repeats, np.intp, a.device)
        if counts.ndim > 1 or counts.size != 1:
            return _repeat_each(a, broadcast_to(counts, a.shape[axis]), axis)
        repeats = counts.item()
    return _repeated(a, (1,) * a.ndim, [repeats if at == axis else 1 for at in range(a.ndim)])


def _repeat_each(a: ndarray, counts: ndarray, axis: int) -> Any:
    if a.device == "cpu":
        return by_numpy(np.repeat, a, counts, axis)
    if (counts < 0).any():
        raise ValueError(f"cannot repeat {counts.min()} times")
    places = _core.positions(counts.sum(), a.device)
    return a[along(axis, searchsorted(cumsum(counts), places, side="right"))]


def resize(a: Any, new_shape: Any) -> Any:
    """An array of `new_shape`, filled by going round the elements of `a`."""
    a, shape = ravel(a), tuple_of_ints(new_shape)
    if min(shape, default=0) < 0:
        raise ValueError(f"the shape {shape} has a negative length")
    size = math.prod(shape)
    if a.size == 0 or size == 0:
        return _core.full(shape, 0, a.dtype, "C", a.device)
    return tile(a[:size], -(-size // a.size))[:size].reshape(shape)
