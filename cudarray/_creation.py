"""Arrays from other data, and arrays of one value."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._core import generic, ndarray
from cudarray._exchange import borrow_gpu_array
from cudarray._fallback import host_copy, map_nested
from cudarray._joining import stack
from cudarray._tools import device_of, method, with_ndim
from cudarray._ufuncs import isfinite

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "asarray_chkfinite",
    "ascontiguousarray",
    "asfortranarray",
    "copy",
    "empty",
    "empty_like",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]


def convert(value: Any, dtype: DTypeLike | None) -> Any:
    """An array, ours or NumPy's, for an array-like that the extension does not know."""
    ours = _core.first_of_ours(value) if type(value) in (list, tuple) else None
    if ours is None:
        if isinstance(value, np.ndarray) and np.ma.is_masked(value):
            raise _core.UnsupportedError(
                "cudarray has no masks: use numpy.ma, or give .filled(nan) or .compressed()"
            )
        value = borrow_gpu_array(value)
        return value if type(value) is ndarray else np.asarray(value, dtype)
    if ours.ndim or len(value) <= _core.MOST_PENDING_PIECES:  # more are gathered on the host
        return stack([_core.asarray(item, dtype, ours.device) for item in value])
    return _core.asarray(np.asarray(map_nested(host_copy, value), dtype), None, ours.device)


_core.set_hook("convert", convert)


def _without_copy(a: Any, dtype: DTypeLike | None, order: Any, device: str | None) -> ndarray:
    if not isinstance(a, generic):
        return _core.from_numpy(np.asarray(a, dtype, order, copy=False), copy=False, device=device)
    result = asarray(a, dtype, order, device=device)
    if result is not a:
        raise ValueError("copy=False, but the requested dtype, order or device needs a copy")
    return result


def asarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
    like: Any = None,
) -> ndarray:
    """`a` as an ndarray. With copy=False, a NumPy array's memory is adopted as the mirror."""
    if like is not None:
        device = device or device_of(like)
    if copy is not None:  # whether to copy depends on whether the memory is shared
        a = borrow_gpu_array(a)
    if copy is not None and not copy:
        return _without_copy(a, dtype, order, device)
    if type(a) is not ndarray and isinstance(a, np.ndarray):
        a = np.asarray(a)  # the one conversion that may drop a mask
    result = _core.asarray(a, dtype, device)
    if copy and result is a:
        result = result.copy(order or "K")
    if order is None or (result is a and order in ("A", "a")):
        return result
    return result.astype(result.dtype, order, copy=False)


asanyarray = asarray


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    like: Any = None,
    device: str | None = None,
) -> ndarray:
    """A new array with the values of `object`, and at least `ndmin` axes."""
    return with_ndim(asarray(object, dtype, order, device=device, copy=copy, like=like), ndmin)


def asarray_chkfinite(a: Any, dtype: DTypeLike | None = None, order: str | None = None) -> ndarray:
    """`asarray`, which raises ValueError if there is an infinity or a NaN."""
    result = asarray(a, dtype, order)
    if not isfinite(result).all():
        raise ValueError("the array holds an infinity or a NaN")
    return result


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None, *, like: Any = None) -> ndarray:
    """`a` in row-major order, with at least one axis."""
    return array(a, dtype, copy=None, order="C", ndmin=1, like=like)


def asfortranarray(a: Any, dtype: DTypeLike | None = None, *, like: Any = None) -> ndarray:
    """`a` in column-major order, with at least one axis."""
    return array(a, dtype, copy=None, order="F", ndmin=1, like=like)


def copy(a: Any, order: str = "K", subok: bool = False) -> ndarray:
    """An independent array with the values of `a`."""
    return asarray(a, None, order, copy=True)


def empty(
    shape: Any,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
    like: Any = None,
) -> ndarray:
    """An array whose values are not set."""
    return _core.empty(shape, float if dtype is None else dtype, order, device or device_of(like))


@method(ndarray, "__new__")
def _new(
    cls: type,
    shape: Any,
    dtype: DTypeLike | None = None,
    buffer: Any = None,
    offset: int = 0,
    strides: Any = None,
    order: str | None = None,
) -> ndarray:
    """An array whose values are not set, or one that adopts `buffer` as its mirror."""
    if buffer is None and strides is None:
        return empty(shape, dtype, order or "C")
    host = np.ndarray(shape, dtype, buffer, offset, strides, order)  # type: ignore[arg-type]
    return _core.from_numpy(host, copy=False, device=device_of(buffer))


def zeros(
    shape: Any,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
    like: Any = None,
) -> ndarray:
    """An array of zeros."""
    return _core.full(shape, 0, float if dtype is None else dtype, order, device or device_of(like))


def ones(
    shape: Any,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
    like: Any = None,
) -> ndarray:
    """An array of ones."""
    return _core.full(shape, 1, float if dtype is None else dtype, order, device or device_of(like))


def _described(value: Any) -> Any:
    """Something with the shape, strides and dtype of `value`, without moving it to a device."""
    return value if isinstance(value, (generic, np.ndarray)) else convert(value, None)


def _filled(value: Any, shape: Any, dtype: Any, order: Any, device: str | None) -> ndarray:
    try:
        return _core.full(shape, value, dtype, order, device)
    except (TypeError, ValueError, OverflowError):
        if type(value) not in (float, complex):
            raise
    # NumPy casts a number that it would not assign, such as NaN to integers.
    return _core.full(shape, np.array(value), dtype, order, device)


def full(
    shape: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
    like: Any = None,
) -> ndarray:
    """An array of `fill_value`, which may itself be an array that broadcasts to `shape`."""
    if dtype is None:
        dtype = _described(fill_value).dtype
    return _filled(fill_value, shape, dtype, order, device or device_of(like, fill_value))


def _like(
    make: Callable[..., ndarray],
    model: Any,
    dtype: DTypeLike | None,
    order: str | None,
    shape: Any,
    device: str | None,
) -> ndarray:
    """Calls make(shape, dtype, order, device), taking from `model` whatever is not given."""
    model = _described(model)
    device = device or device_of(model)
    dtype = model.dtype if dtype is None else dtype
    shape = model.shape if shape is None else shape
    if order not in (None, "K", "k", "A", "a"):
        return make(shape, dtype, order, device)
    if model.ndim < 2 or model.flags.c_contiguous:
        return make(shape, dtype, "C", device)
    if order in ("A", "a"):
        return make(shape, dtype, "F" if model.flags.f_contiguous else "C", device)
    if np.size(shape) != model.ndim:
        return make(shape, dtype, "C", device)
    if model.flags.f_contiguous:
        return make(shape, dtype, "F", device)
    outer_first = sorted(range(model.ndim), key=lambda axis: -abs(model.strides[axis]))
    dense = _core.empty([shape[axis] for axis in outer_first], dtype, "C", device)
    result = dense.transpose([outer_first.index(axis) for axis in range(model.ndim)])
    result[...] = make(shape, dtype, "C", device)
    return result


def empty_like(
    prototype: Any,
    /,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: str | None = None,
) -> ndarray:
    """An array like `prototype` whose values are not set."""
    return _like(_core.empty, prototype, dtype, order, shape, device)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: str | None = None,
) -> ndarray:
    """An array of `fill_value` with the shape, dtype, memory order and device of `a`."""
    return _like(functools.partial(_filled, fill_value), a, dtype, order, shape, device)


def zeros_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: str | None = None,
) -> ndarray:
    """An array of zeros with the shape, dtype, memory order and device of `a`."""
    return full_like(a, 0, dtype, order, subok, shape, device=device)


def ones_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: str | None = None,
) -> ndarray:
    """An array of ones with the shape, dtype, memory order and device of `a`."""
    return full_like(a, 1, dtype, order, subok, shape, device=device)
