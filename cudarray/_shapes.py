"""Views of an array with other axes: reshaped, permuted, flipped, broadcast or split."""

import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from cudarray._core import (
    asarray,
    broadcast_to,
    common_shape,
    generic,
    may_share_memory,
    moveaxis,
    ndarray,
    scalar,
    shares_memory,
    squeeze,
    swapaxes,
)
from cudarray._tools import (
    attribute,
    method,
    normalize_axis_index,
    normalize_axis_tuple,
    operands,
)

__all__ = [
    "array_split",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_to",
    "dsplit",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "hsplit",
    "matrix_transpose",
    "may_share_memory",
    "moveaxis",
    "permute_dims",
    "ravel",
    "reshape",
    "rollaxis",
    "rot90",
    "shares_memory",
    "split",
    "squeeze",
    "swapaxes",
    "transpose",
    "unstack",
    "vsplit",
]

_ALL = slice(None)
_BACKWARDS = slice(None, None, -1)


def _same_kind(result: Any, given: Any) -> Any:
    """NumPy's shape functions keep a scalar a scalar while it gains no axes."""
    return result[()] if type(given) is scalar and result.ndim == 0 else result


def _with_axes(a: Any, least: int, function: str) -> ndarray:
    array = asarray(a)
    if array.ndim < least:
        raise ValueError(f"{function} needs {least} or more axes, but the shape is {array.shape}")
    return array


def reshape(a: Any, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Any:
    """The elements of `a` in another shape: a view where the strides allow one."""
    return _same_kind(asarray(a).reshape(shape, order=order, copy=copy), a)


def _in_reading_order(a: ndarray, order: str | None) -> ndarray:
    """A view whose row-major order is the given order of `a`."""
    if order in ("C", "c", None):
        return a
    if order in ("F", "f"):
        return a.T
    if order in ("A", "a"):
        return a.T if a._is_contiguous("F") else a
    if order not in ("K", "k"):
        error = ValueError if isinstance(order, str) else TypeError
        raise error(f"order must be 'C', 'F', 'A' or 'K', not {order!r}")
    # Broadcast axes have no place in memory, and stay where they are.
    moving = [axis for axis in range(a.ndim) if a.strides[axis] and a.shape[axis] > 1]
    outer_first = iter(sorted(moving, key=lambda axis: -abs(a.strides[axis])))
    return a.transpose([next(outer_first) if axis in moving else axis for axis in range(a.ndim)])


@method(generic)
def ravel(a: Any, order: str | None = "C") -> ndarray:
    """The elements along one contiguous axis: a view if they already lie that way."""
    ordered = _in_reading_order(asarray(a), order)
    return (ordered if ordered._is_contiguous("C") else ordered.copy()).reshape(ordered.size)


@method(generic)
def flatten(self: Any, order: str | None = "C") -> ndarray:
    """A copy of the elements along one axis."""
    return _in_reading_order(asarray(self), order).copy().reshape(self.size)


def transpose(a: Any, axes: Any = None) -> Any:
    """A view with the axes in the given order, or reversed."""
    return _same_kind(asarray(a).transpose(axes), a)


permute_dims = transpose


@attribute(generic, "mT")
def matrix_transpose(x: Any, /) -> Any:
    """A view with the last two axes exchanged."""
    x = _with_axes(x, 2, "a matrix transpose")
    return x.T if x.ndim == 2 else swapaxes(x, -1, -2)


def rollaxis(a: Any, axis: int, start: int = 0) -> Any:
    """A view with `axis` moved to just before the axis `start`."""
    a = asarray(a)
    axis = normalize_axis_index(axis, a.ndim)
    if start != a.ndim:
        start = normalize_axis_index(start, a.ndim, "start")
    return moveaxis(a, axis, start - (axis < start))


def expand_dims(a: Any, axis: Any = 0) -> Any:
    """A view with axes of length one at the given places of the result."""
    a = asarray(a)
    ndim = a.ndim + (len(axis) if isinstance(axis, (tuple, list)) else 1)
    added = normalize_axis_tuple(axis, ndim)
    return a[(*[None if at in added else _ALL for at in range(ndim)], ...)]


def flip(m: Any, axis: Any = None) -> Any:
    """A view with the given axes reversed, or all of them."""
    m = asarray(m)
    if axis is None:
        return m[(_BACKWARDS,) * m.ndim]
    flipped = normalize_axis_tuple(axis, m.ndim)
    return m[tuple(_BACKWARDS if at in flipped else _ALL for at in range(m.ndim))]


def flipud(m: Any) -> Any:
    """A view with the first axis reversed."""
    return _with_axes(m, 1, "flipud")[_BACKWARDS]


def fliplr(m: Any) -> Any:
    """A view with the second axis reversed."""
    return _with_axes(m, 2, "fliplr")[_ALL, _BACKWARDS]


def rot90(m: Any, k: int = 1, axes: Sequence[int] = (0, 1)) -> Any:
    """A view turned by `k` right angles, from the first of `axes` towards the second."""
    m = asarray(m)
    if len(axes) != 2:
        raise ValueError(f"a rotation needs two axes, not {axes}")
    first, second = normalize_axis_tuple(tuple(axes), m.ndim)
    if k % 2 == 0:
        return flip(m, (first, second) if k % 4 else ())
    return swapaxes(flip(m, second if k % 4 == 1 else first), first, second)


def mask_for(where: Any, a: ndarray) -> ndarray:
    """A `where=` argument as a boolean array of the shape of `a`."""
    mask = asarray(where, None, a.device)
    if mask.dtype != bool and hasattr(where, "dtype"):
        raise TypeError(f"where must be boolean, not {mask.dtype}")
    return broadcast_to(mask.astype(bool, copy=False), a.shape)


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[ndarray, ...]:
    """The arrays, broadcast to their common shape."""
    arrays = operands(*args)
    shape = common_shape(*arrays)
    return tuple([a if a.shape == shape else broadcast_to(a, shape) for a in arrays])


def _at_least(arrays: Sequence[Any], keys: Sequence[Any]) -> Any:
    """Indexes each array by the key for its number of axes, if there is one."""
    if len(arrays) != 1:
        return tuple([_at_least([a], keys) for a in operands(*arrays)])
    a = asarray(arrays[0])
    return a[keys[a.ndim]] if a.ndim < len(keys) else a


def atleast_1d(*arys: Any) -> Any:
    """Each array with one or more axes."""
    if len(arys) == 1 and type(arys[0]) is ndarray and arys[0].ndim:  # libraries call it freely
        return arys[0]
    return _at_least(arys, [None])


def atleast_2d(*arys: Any) -> Any:
    """Each array with two or more axes. A vector becomes a row."""
    return _at_least(arys, [(None, None), None])


def atleast_3d(*arys: Any) -> Any:
    """Each array with three or more axes: (n,) becomes (1, n, 1), and (m, n) becomes (m, n, 1)."""
    return _at_least(arys, [(None, None, None), (None, _ALL, None), (..., None)])


def _is_sequence(indices_or_sections: Any) -> bool:
    return type(indices_or_sections) is not int and np.ndim(indices_or_sections) > 0


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """Views of the parts between the given indices, or of that many nearly equal parts."""
    ary = asarray(ary)
    axis = normalize_axis_index(axis, ary.ndim)
    extent = ary.shape[axis]
    if _is_sequence(indices_or_sections):
        bounds = [0, *indices_or_sections, extent]
    else:
        count = int(indices_or_sections)
        if count <= 0:
            raise ValueError(f"cannot split an array into {count} parts")
        least, longer = divmod(extent, count)
        bounds = [part * least + min(part, longer) for part in range(count + 1)]
    before = (_ALL,) * axis
    return [ary[*before, start:end] for start, end in itertools.pairwise(bounds)]


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """Views of the parts between the given indices, or of that many equal parts."""
    ary = asarray(ary)
    if not _is_sequence(indices_or_sections) and ary.shape[axis] % int(indices_or_sections):
        raise ValueError(
            f"cannot split {ary.shape[axis]} elements into {indices_or_sections} equal parts"
        )
    return array_split(ary, indices_or_sections, axis)


def hsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the second axis, or along the only one."""
    ary = _with_axes(ary, 1, "hsplit")
    return split(ary, indices_or_sections, min(ary.ndim - 1, 1))


def vsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the first axis."""
    return split(_with_axes(ary, 2, "vsplit"), indices_or_sections, 0)


def dsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the third axis."""
    return split(_with_axes(ary, 3, "dsplit"), indices_or_sections, 2)


def unstack(x: Any, /, *, axis: int = 0) -> tuple[Any, ...]:
    """The subarrays along an axis."""
    return tuple(moveaxis(_with_axes(x, 1, "unstack"), operator.index(axis), 0))
