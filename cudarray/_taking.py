"""`take`, `put`, `choose` and their kin, and conversions between flat and N-d indices."""

import math
from typing import Any

import numpy as np

from cudarray import _core
from cudarray._advanced import (
    Selection,
    element_strides,
    from_start,
    offsets_of_flat,
    spread,
    unravel,
)
from cudarray._assignment import cycled
from cudarray._compaction import with_axis
from cudarray._core import asarray, generic, ndarray, positions
from cudarray._creation import convert
from cudarray._fallback import host_copy
from cudarray._joining import stack
from cudarray._shapes import broadcast_arrays, ravel
from cudarray._tools import (
    along,
    common_dtype,
    deliver,
    device_of,
    method,
    normalize_axis_index,
    operands,
    scalar_if_0d,
    tuple_of_ints,
)

__all__ = [
    "choose",
    "put",
    "put_along_axis",
    "ravel_multi_index",
    "take",
    "take_along_axis",
    "unravel_index",
]

_MOST_FUSED_CHOICES = 16


def integers(indices: Any, device: str | None) -> ndarray:
    """Indices that are numbers even if they are boolean. As in NumPy, lists are truncated."""
    if not isinstance(indices, (ndarray, np.ndarray)):
        return asarray(indices, np.intp, device)
    if indices.dtype.kind not in "biu":
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    return asarray(indices, np.intp if indices.dtype == bool else None, device)


def _confined(indices: ndarray, extent: int, mode: str | None) -> ndarray:
    """Wraps or clips the indices, or leaves them to be checked."""
    if mode not in ("raise", "wrap", "clip", None):
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode in ("raise", None) or extent == 0:
        return indices
    wide = indices.astype(np.int64, copy=False)
    return asarray(wide % extent if mode == "wrap" else wide.clip(0, extent - 1))


@method(generic)
def take(
    a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Any:
    """The slices at `indices` along an axis, or those elements of the flattened array."""
    a, axis = with_axis(asarray(a, None, device_of(a, indices)), axis)
    chosen = _confined(integers(indices, a.device), a.shape[axis], mode)
    return deliver(a[along(axis, chosen)], out)


def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    """Writes `v`, repeated as needed, at the positions `ind` of the flattened array."""
    if type(a) is not ndarray:
        np.put(host_copy(a), host_copy(ind), host_copy(v), mode)  # type: ignore[arg-type]
        return
    if not a._writeable:
        raise ValueError("assignment destination is read-only")
    flat = _confined(integers(ind, a.device), a.size, mode).reshape(-1)
    values = asarray(v, a.dtype, a.device)
    if flat.size == 0 or (values.size == 0 and a.size):
        return
    offsets = offsets_of_flat(from_start(flat, a.size), a.shape, element_strides(a))
    _core.scatter(a, ravel(offsets), cycled(values, (flat.size, 1)), 0, "last")


@method(ndarray, "put")
def _put(self: ndarray, indices: Any, values: Any, mode: str = "raise") -> None:
    """Writes `values`, repeated as needed, at the positions `indices` of the flattened array."""
    put(self, indices, values, mode)


def _key_along(arr: Any, indices: Any, axis: int) -> tuple[Any, ...]:
    if indices.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, not {indices.dtype}")
    if indices.ndim != arr.ndim:
        raise ValueError(f"indices of shape {indices.shape} do not have the rank of {arr.shape}")
    return tuple(
        indices
        if at == axis
        else positions(extent, arr.device)[(..., *[None] * (arr.ndim - 1 - at))]
        for at, extent in enumerate(arr.shape)
    )


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Any:
    """From each line along `axis`, the elements at the matching line of `indices`."""
    arr, indices = operands(arr, indices)
    if axis is None:
        arr, axis = arr.reshape(arr.size), 0
    key = _key_along(arr, indices, normalize_axis_index(axis, arr.ndim))
    return Selection(arr, key, trusted=[item for item in key if item is not indices]).read()


def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    """In each line along `axis`, writes `values` at the matching line of `indices`."""
    if type(arr) is not ndarray:
        np.put_along_axis(arr, host_copy(indices), host_copy(values), axis)
        return
    indices = asarray(indices, None, arr.device)
    if axis is None:
        (flat,) = _key_along(positions(0, arr.device), indices, 0)
        put(arr, flat, spread(asarray(values, arr.dtype, arr.device), flat.shape))
        return
    key = _key_along(arr, indices, normalize_axis_index(axis, arr.ndim))
    Selection(arr, key, trusted=[item for item in key if item is not indices]).write(values)


def _within(indices: ndarray, extent: int, mode: str | None, what: str) -> ndarray:
    """The indices as int64 in [0, extent). Unlike in indexing, negative ones are an error."""
    wide = _confined(indices, extent, mode).astype(np.int64, copy=False)
    low, high = _core.known_bounds(wide)
    if (mode in ("raise", None) or extent == 0) and (low < 0 or high >= extent):
        is_bad = (wide < 0) | (wide >= extent)
        if is_bad.any():
            raise ValueError(f"index {wide[is_bad][0]} is out of bounds for {extent} {what}")
    return wide


@method(generic)
def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Any:
    """At each position, the element of the choice that `a` names there."""
    is_array = isinstance(choices, (ndarray, np.ndarray))
    choices = choices if is_array else list(choices)
    if len(choices) == 0:
        raise ValueError("there must be at least one choice")
    device = device_of(a, choices, *([] if is_array else choices))
    index = asarray(a, None, device)
    if not np.can_cast(index.dtype, np.intp):
        raise TypeError(f"cannot choose by indices of dtype {index.dtype}")
    index = _within(index, len(choices), mode, "choices")
    if not is_array:
        dtype = common_dtype(*choices)
        choices = broadcast_arrays(*[asarray(choice, dtype, index.device) for choice in choices])
    if len(choices) <= _MOST_FUSED_CHOICES:
        result = asarray(choices[0], None, index.device)
        for number, choice in enumerate(choices):
            result = _core.where(index == number, choice, result)
    else:
        table = asarray(choices, None, index.device).copy() if is_array else stack(choices)
        size = math.prod(table.shape[1:])
        offsets = index * size + positions(size, index.device).reshape(table.shape[1:])
        result = _core.gather(table.astype(table.dtype, "C", copy=False), asarray(offsets))
    return deliver(scalar_if_0d(result), out, "unsafe")


def _coordinates(indices: Any, device: str | None) -> ndarray:
    array = indices if isinstance(indices, (generic, np.ndarray)) else convert(indices, None)
    return integers(asarray(array, None, device), device)


def _in_c_order(items: Any, order: str | None) -> Any:
    if order not in ("C", "F", "c", "f", None):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return items[::-1] if order in ("F", "f") else items


def _checked_shape(shape: Any) -> tuple[int, ...]:
    extents = tuple_of_ints(shape)
    if min(extents, default=0) < 0 or math.prod(extents) > np.iinfo(np.intp).max:
        raise ValueError(f"no array can have the shape {extents}")
    return extents


def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[Any, ...]:
    """The index along each axis of `shape`, for positions in the flattened array."""
    extents = _in_c_order(_checked_shape(shape), order)
    flat = _within(_coordinates(indices, None), math.prod(extents), "raise", "elements")
    if not extents and flat.ndim:
        raise ValueError("an array that has no axes has only one index")
    parts = unravel(flat.copy(), extents)[: len(extents)]
    return tuple(map(scalar_if_0d, _in_c_order(parts, order)))


def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C") -> Any:
    """The positions in the flattened array, for one array of indices along each of `dims`."""
    extents, indices = _checked_shape(dims), list(multi_index)
    modes = list(mode) if type(mode) in (list, tuple) else [mode] * len(extents)
    if not len(indices) == len(modes) == len(extents):
        raise ValueError(f"the shape {extents} needs {len(extents)} index arrays and modes")
    device = device_of(*indices)
    flat: Any = asarray(0, None, device)
    for index, extent, how in _in_c_order(list(zip(indices, extents, modes, strict=True)), order):
        flat = flat * extent + _within(_coordinates(index, device), extent, how, "elements")
    return scalar_if_0d(flat)
