"""Running sums, products and other folds along an axis."""

import functools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._core import asarray, generic, ndarray, ufunc
from cudarray._fallback import fallback
from cudarray._joining import concatenate
from cudarray._reductions import replace_nan
from cudarray._tools import deliver, method, normalize_axis_index, with_extent
from cudarray._ufuncs import add, multiply

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "nancumprod", "nancumsum"]


@functools.cache
def _numpys_dtype(function: ufunc, source: np.dtype[Any], dtype: Any, out: Any) -> np.dtype[Any]:
    if dtype is not None:
        dtype = dtype.type  # without its byte order
    elif out is not None:
        dtype = function._numpy.resolve_dtypes(
            (out, source, None), reduction=True, casting="unsafe"
        )[0]
    return function._numpy.accumulate(np.empty(0, source), dtype=dtype).dtype


def running_dtype(function: ufunc, a: ndarray, dtype: DTypeLike | None, out: Any) -> np.dtype[Any]:
    """The dtype in which NumPy folds `a`. Raises NumPy's error if it cannot."""
    asked = None if dtype is None else np.dtype(dtype)
    return _numpys_dtype(function, a.dtype, asked, getattr(out, "dtype", None))


def _cumulate(function: ufunc, a: Any, axis: Any, dtype: DTypeLike | None, out: Any) -> Any:
    a = asarray(a)
    if a.ndim == 0 or (axis is None and a.ndim > 1):
        a = a.reshape(a.size)
    dtype = running_dtype(function, a, dtype, out)
    result = _core.scan(function, a, 0 if axis is None else axis, dtype)
    return result if out is None else deliver(result, out, "unsafe")


@method(generic)
def cumsum(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """The running sum along an axis, or of the flattened array."""
    return _cumulate(add, a, axis, dtype, out)


@method(generic)
def cumprod(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Any:
    """The running product along an axis, or of the flattened array."""
    return _cumulate(multiply, a, axis, dtype, out)


def nancumsum(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Any:
    """The running sum, with NaN counted as 0."""
    return cumsum(replace_nan(a, 0), axis, dtype, out)


def nancumprod(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Any:
    """The running product, with NaN counted as 1."""
    return cumprod(replace_nan(a, 1), axis, dtype, out)


def _cumulate_from_identity(
    function: ufunc, x: Any, axis: Any, dtype: DTypeLike | None, out: Any, include_initial: bool
) -> Any:
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of shape {x.shape} needs an axis to accumulate along")
    result = _cumulate(function, x, axis, running_dtype(function, x, dtype, out), None)
    if include_initial:
        axis = normalize_axis_index(axis or 0, result.ndim)
        shape = with_extent(result.shape, axis, 1)
        initial = _core.full(shape, function._numpy.identity, result.dtype, "C", result.device)
        result = concatenate([initial, result], axis)
    return deliver(result, out, "unsafe")


def cumulative_sum(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    """The running sum along an axis. With `include_initial` it starts with 0."""
    return _cumulate_from_identity(add, x, axis, dtype, out, include_initial)


def cumulative_prod(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    """The running product along an axis. With `include_initial` it starts with 1."""
    return _cumulate_from_identity(multiply, x, axis, dtype, out, include_initial)


def one_axis(name: str, a: ndarray, axis: Any) -> int:
    """The `axis` of a ufunc's method that works along exactly one."""
    if a.ndim == 0:
        raise TypeError(f"cannot {name} a value that has no axes")
    given = axis if type(axis) is tuple else (axis,)
    axes = range(a.ndim) if axis is None else given
    if len(axes) != 1:
        raise ValueError(f"{name} works along one axis, not {len(axes)}")
    return normalize_axis_index(axes[0], a.ndim)


@method(ufunc)
def accumulate(
    self: ufunc, array: Any, axis: Any = 0, dtype: DTypeLike | None = None, out: Any = None
) -> Any:
    """Combines each element with the result for the one before it, along `axis`."""
    a = asarray(array)
    if type(out) is tuple:
        (out,) = out
    axis = one_axis("accumulate", a, axis)
    result = _core.scan(self, a, axis, running_dtype(self, a, dtype, out))
    if result is NotImplemented:
        return fallback(self._numpy.accumulate, a, axis, dtype, out=out)
    return deliver(result, out, "unsafe")
