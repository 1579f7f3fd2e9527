"""Grids of coordinates, and the objects that build arrays from slices, such as `mgrid` and `r_`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._core import asarray, broadcast_to, ndarray, positions
from cudarray._fallback import host_copy
from cudarray._joining import concatenate, stack
from cudarray._ranges import arange, linspace, sample_count
from cudarray._shapes import broadcast_arrays
from cudarray._tools import (
    common_dtype,
    device_of,
    operands,
    tuple_of_ints,
)

__all__ = ["c_", "fromfunction", "indices", "ix_", "meshgrid", "mgrid", "ogrid", "r_"]


def _open_grid(vectors: list[Any]) -> list[Any]:
    """Each vector along an axis of its own."""
    return [
        vector.reshape([vector.size if at == axis else 1 for at in range(len(vectors))])
        for axis, vector in enumerate(vectors)
    ]


def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[ndarray, ...]:
    """The coordinates of every point of a grid, from the coordinates along each axis."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    vectors = operands(*xi)
    if indexing == "xy":
        grids = _open_grid(vectors[1::-1] + vectors[2:])
        grids = grids[1::-1] + grids[2:]
    else:
        grids = _open_grid(vectors)
    if not sparse:
        grids = list(broadcast_arrays(*grids))
    return tuple(grid.copy() if copy else grid for grid in grids)


def _dense_grid(grids: list[Any], dtype: DTypeLike | None) -> Any:
    if not grids:
        return _core.empty(0, dtype, "C", None)
    shape = [grid.size for grid in grids]
    return stack([broadcast_to(grid, shape) for grid in grids])


def indices(dimensions: Any, dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """For each axis of a grid, the index along it of every point."""
    extents = map(sample_count, tuple_of_ints(tuple(dimensions)))
    grids = _open_grid([positions(extent, None).astype(dtype, copy=False) for extent in extents])
    return tuple(grids) if sparse else _dense_grid(grids, dtype)


def fromfunction(
    function: Callable[..., Any],
    shape: Any,
    *,
    dtype: DTypeLike = float,
    like: Any = None,
    **kwargs: Any,
) -> Any:
    """Calls `function` with the indices of every point of a grid, one array for each axis."""
    vectors = [asarray(v, None, device_of(like)) for v in indices(shape, dtype, sparse=True)]
    return function(*meshgrid(*vectors, indexing="ij"), **kwargs)


def ix_(*args: Any) -> tuple[ndarray, ...]:
    """Index arrays that select every combination of the given indices."""
    vectors = []
    for given, vector in zip(args, operands(*args), strict=True):
        if vector.ndim != 1:
            raise ValueError(f"ix_ takes vectors, not an array of shape {vector.shape}")
        if vector.dtype == bool:
            (vector,) = vector.nonzero()
        elif vector.size == 0 and not hasattr(given, "dtype"):
            vector = vector.astype(np.intp)
        vectors.append(vector)
    return tuple(_open_grid(vectors))


def _slice_bounds(key: slice) -> tuple[Any, Any, Any]:
    start, stop, step = map(host_copy, (key.start, key.stop, key.step))
    return 0 if start is None else start, stop, 1 if step is None else step


class _Grid:
    """Makes a grid from slices. An imaginary step is a count of points, the stop included."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            start, stop, step = _slice_bounds(key)
            return self[key,][0] if np.iscomplexobj(step) else arange(start, stop, step)
        axes = [_slice_bounds(item) for item in key]
        numbers = [number for start, stop, step in axes for number in (start, stop, abs(step))]
        dtype = np.result_type(0, *numbers)
        vectors = []
        for start, stop, step in axes:
            if np.iscomplexobj(step):
                count = int(abs(step))
                step = (stop - start) / (count - 1) if count > 1 else 1
            else:
                count = math.ceil((stop - start) / step)
            vectors.append(positions(sample_count(count), None).astype(dtype) * step + start)
        grids = _open_grid([vector.astype(dtype, copy=False) for vector in vectors])
        return tuple(grids) if self._sparse else _dense_grid(grids, dtype)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)


class _Joiner:
    """Concatenates arrays, numbers and ranges written as slices.

    A leading string "axis,ndmin,place" sets the axis to join along, the least number of axes of
    each piece, and where a piece's own axes go among those added.
    """

    def __init__(self, axis: int, ndmin: int, place: int) -> None:
        self._settings = (axis, ndmin, place)

    def __getitem__(self, key: Any) -> Any:
        items = list(key) if isinstance(key, tuple) else [key]
        settings = list(self._settings)
        if items and isinstance(items[0], str):
            given = [int(word) for word in items.pop(0).split(",")][:3]
            settings[: len(given)] = given
        axis, ndmin, place = settings
        device = device_of(*items)
        items = [self._range(item, device) if isinstance(item, slice) else item for item in items]
        dtype = common_dtype(*items)
        pieces = []
        for item in items:
            piece = asarray(item, dtype, device)
            added = max(ndmin - piece.ndim, 0)
            leading = min(place + added + 1 if place < 0 else place, added)
            pieces.append(piece[(*[None] * leading, ..., *[None] * (added - leading))])
        return concatenate(pieces, axis)

    @staticmethod
    def _range(key: slice, device: str | None) -> Any:
        start, stop, step = _slice_bounds(key)
        if np.iscomplexobj(step):
            return linspace(start, stop, int(abs(step)), device=device)
        return arange(start, stop, step, device=device)


r_ = _Joiner(axis=0, ndmin=1, place=-1)
c_ = _Joiner(axis=-1, ndmin=2, place=0)
