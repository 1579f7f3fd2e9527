"""Arrays with slices inserted, deleted or trimmed off."""

import operator
from typing import Any

import numpy as np

from cudarray import _core
from cudarray._advanced import index_array
from cudarray._compaction import flatnonzero, with_axis
from cudarray._core import asarray, moveaxis, ndarray, positions
from cudarray._joining import concatenate
from cudarray._tools import (
    along,
    axes_of,
    device_of,
    with_extent,
    with_ndim,
)

__all__ = ["delete", "insert", "trim_zeros"]


def _positions_of(part: slice, extent: int, device: str) -> Any:
    picked = range(extent)[part]
    return positions(len(picked), device) * picked.step + picked.start


def _all_but(index: Any, extent: int, device: str) -> ndarray:
    kept = _core.full(extent, True, bool, "C", device)
    kept[index] = False
    return kept


def delete(arr: Any, obj: Any, axis: int | None = None) -> Any:
    """A copy without the slices along `axis` that `obj` indexes."""
    arr, axis = with_axis(asarray(arr), axis)
    extent = arr.shape[axis]
    if isinstance(obj, (int, np.integer)) and type(obj) is not bool:
        if not -extent <= obj < extent:
            raise IndexError(f"index {obj} is out of bounds for axis {axis} with size {extent}")
        obj = slice(int(obj) % extent, int(obj) % extent + 1)
    if type(obj) is not slice:
        obj = index_array(obj, arr.device)
        if obj.dtype == bool and obj.shape != (extent,):
            raise ValueError(f"a mask of shape {obj.shape} does not fit an axis of {extent}")
    elif (gap := range(extent)[obj]).step == 1:
        ends = slice(gap.start), slice(gap.start + len(gap), None)
        return concatenate([arr[along(axis, end)] for end in ends], axis)
    return arr[along(axis, _all_but(obj, extent, arr.device))]


def _insert_at(arr: ndarray, index: int, values: ndarray, axis: int) -> Any:
    extent = arr.shape[axis]
    if not -extent <= index <= extent:
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {extent}")
    shape = with_extent(arr.shape, axis, values.shape[axis])
    added = _core.full(shape, values, arr.dtype, "C", arr.device)
    before, after = arr[along(axis, slice(index))], arr[along(axis, slice(index, None))]
    return concatenate([before, added, after], axis)


def _insertion_points(obj: Any, extent: int, device: str) -> Any:
    if type(obj) is slice:
        return _positions_of(obj, extent, device)
    points = asarray(obj, None, device)
    if points.ndim > 1 or (points.dtype == bool and points.ndim == 0):
        raise ValueError(f"cannot insert at indices of shape {points.shape}")
    if points.size and points.dtype.kind in "fc":
        raise TypeError(f"cannot insert at indices of dtype {points.dtype}")
    return flatnonzero(points) if points.dtype == bool else points.astype(np.int64, copy=False)


def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Any:
    """A copy with `values` put before the slices along `axis` that `obj` indexes."""
    arr, axis = with_axis(asarray(arr, None, device_of(arr, obj, values)), axis)
    extent, device = arr.shape[axis], arr.device
    points = _insertion_points(obj, extent, device)
    values = asarray(values, arr.dtype, device)
    if points.size == 1:
        values = with_ndim(values, arr.ndim)
        values = values if points.ndim else moveaxis(values, 0, axis)
        return _insert_at(arr, points.item(), values, axis)
    is_bad = (points < -extent) | (points > extent)
    if is_bad.any():
        raise IndexError(f"index {points[is_bad][0]} is out of bounds for size {extent}")
    points = _core.where(points < 0, points + extent, points)
    points[points.argsort(kind="stable")] += positions(points.size, device)
    shape = with_extent(arr.shape, axis, extent + points.size)
    result = _core.empty(shape, arr.dtype, "C", device)
    result[along(axis, points)] = values
    result[along(axis, _all_but(points, shape[axis], device))] = arr
    return result


def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Any:
    """A view without the zeros at the front ("f") and at the back ("b") of the given axes."""
    a, trim = asarray(filt), trim.lower()
    if trim not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim must be 'f', 'b' or 'fb', not {trim!r}")
    key = [slice(None)] * a.ndim
    for trimmed in axes_of(axis, a.ndim):
        used = flatnonzero(a.any(tuple(other for other in range(a.ndim) if other != trimmed)))
        if used.size == 0:
            key[trimmed] = slice(0)
        else:
            start = operator.index(used[0]) if "f" in trim else None
            key[trimmed] = slice(start, operator.index(used[-1]) + 1 if "b" in trim else None)
    if isinstance(filt, (list, tuple)) and a.ndim == 1:
        return filt[key[0]]
    return a[(*key, ...)]
