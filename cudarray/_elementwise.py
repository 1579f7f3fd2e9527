"""Elementwise functions that are composed from ufuncs, and so fuse like them."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from cudarray import _core
from cudarray._core import asarray, generic, make_complex, ndarray, where
from cudarray._tools import (
    common_dtype,
    deliver,
    device_of,
    is_number,
    method,
    scalar_if_0d,
)
from cudarray._ufuncs import (
    arctan2,
    conjugate,
    isinf,
    isnan,
    maximum,
    minimum,
    positive,
    rint,
    signbit,
    sin,
    trunc,
)

__all__ = [
    "angle",
    "around",
    "clip",
    "fix",
    "imag",
    "iscomplex",
    "isneginf",
    "isposinf",
    "isreal",
    "nan_to_num",
    "piecewise",
    "real",
    "real_if_close",
    "round",
    "select",
    "sinc",
]


def _as_ours(value: Any) -> Any:
    """`value` as an array or scalar of ours."""
    if isinstance(value, generic):
        return value
    return asarray(value)[()] if is_number(value) else asarray(value)


def real(val: Any) -> Any:
    """The real part: a writable view of an array."""
    return _as_ours(val).real


def imag(val: Any) -> Any:
    """The imaginary part: a writable view of a complex array."""
    return _as_ours(val).imag


@method(generic, "conj", "conjugate")
def _conjugate(self: Any, out: Any = None, /) -> Any:
    """The complex conjugate. A real array is its own."""
    return conjugate(self, out=out) if self.dtype.kind == "c" else deliver(self, out)


def isreal(x: Any) -> Any:
    """Where the imaginary part is zero."""
    return imag(x) == 0


def iscomplex(x: Any) -> Any:
    """Where the imaginary part is not zero."""
    return imag(x) != 0


def real_if_close(a: Any, tol: float = 100) -> ndarray:
    """The real part, if every imaginary part is under `tol`. Above 1, that counts epsilons."""
    array = asarray(a)
    if array.dtype.kind != "c":
        return array
    bound = tol * np.finfo(array.dtype).eps if tol > 1 else tol
    return array.real if (abs(array.imag) < bound).all() else array


def angle(z: Any, deg: bool = False) -> Any:
    """The angle from the positive real axis, in radians or degrees."""
    z = _as_ours(z)
    radians = arctan2(z.imag if z.dtype.kind == "c" else 0, z.real)
    return radians * (180 / math.pi) if deg else radians


def isposinf(x: Any, out: Any = None) -> Any:
    """Where `x` is positive infinity."""
    return deliver(isinf(x) & ~signbit(x), out)


def isneginf(x: Any, out: Any = None) -> Any:
    """Where `x` is negative infinity."""
    return deliver(isinf(x) & signbit(x), out)


def fix(x: Any, out: Any = None) -> Any:
    """Rounds towards zero."""
    return trunc(x, out=out)


@method(generic, "clip")
def _clip(a: Any, min: Any = None, max: Any = None, out: Any = None, **kwargs: Any) -> Any:
    """The values, limited to the interval from `min` to `max`."""
    if a.dtype.kind in "iu":  # a Python int beyond the dtype's range limits nothing
        limits = np.iinfo(a.dtype)
        min = None if type(min) is int and min <= limits.min else min
        max = None if type(max) is int and max >= limits.max else max
    if min is None and max is None:
        return positive(a, out=out, **kwargs)
    if min is None:
        return minimum(a, max, out=out, **kwargs)
    if max is None:
        return maximum(a, min, out=out, **kwargs)
    if a.dtype.kind != "f":  # promoting in two steps could give another dtype than in one
        a = a.astype(common_dtype(a, min, max), copy=False)
    return minimum(maximum(a, min), max, out=out, **kwargs)


def clip(
    a: Any,
    min: Any = None,
    max: Any = None,
    out: Any = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
    **kwargs: Any,
) -> Any:
    """The values, limited to an interval. A bound that is None or left out limits nothing.

    `a_min` and `a_max` are NumPy's older names for the bounds.
    """
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("a bound of clip was given under both of its names")
    min = a_min if min is None else min
    max = a_max if max is None else max
    return _clip(asarray(a, None, device_of(a, min, max)), min, max, out, **kwargs)


@method(generic)
def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    """Rounds to a number of decimal places. Halves go to the even neighbour."""
    a, decimals = _as_ours(a), operator.index(decimals)
    kind = a.dtype.kind
    if kind in "iu" and decimals >= 0:
        return deliver(positive(a), out)
    if decimals == 0:
        return rint(a, out=out)
    if kind == "b":
        raise TypeError("booleans have no decimal places to round to")
    if kind == "c":
        return deliver(make_complex(round(a.real, decimals), round(a.imag, decimals)), out)
    # Multiplying by ten again and again rounds as NumPy's scale does, up to infinity.
    scale = math.prod([10.0] * min(abs(decimals), 309))
    result = rint(a * scale) / scale if decimals > 0 else rint(a / scale) * scale
    return deliver(result.astype(a.dtype, copy=False), out)


around = round


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    """Replaces NaN and the infinities, by default with zero and the largest finite values."""
    a = asarray(x)

    def cleaned(part: ndarray) -> ndarray:
        largest = np.finfo(part.dtype).max
        result = part
        for found, value in (
            (isnan(part), nan),
            (part == math.inf, largest if posinf is None else posinf),
            (part == -math.inf, -largest if neginf is None else neginf),
        ):
            result = where(found, _core.full(part.shape, value, part.dtype, "C", a.device), result)
        return result

    if a.dtype.kind == "c":
        result = make_complex(cleaned(a.real), cleaned(a.imag))
    else:
        result = cleaned(a) if a.dtype.kind == "f" else a.copy("K")
    if not copy and isinstance(x, (ndarray, np.ndarray)) and a.dtype.kind in "fc":
        result = deliver(result, x)
    return scalar_if_0d(result)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> ndarray:
    """For each element, the choice of the first condition that holds, or else `default`."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError(
            f"cannot select by {len(condlist)} conditions of {len(choicelist)} choices"
        )
    dtype, device = common_dtype(*choicelist, default), device_of(*condlist, *choicelist)
    result = asarray(default, None, device).astype(dtype, copy=False)
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        condition = asarray(condition, None, device)
        if condition.dtype != bool:
            raise TypeError(f"the conditions must be boolean, not {condition.dtype}")
        result = where(condition, asarray(choice, None, device).astype(dtype, copy=False), result)
    return result


def sinc(x: Any) -> Any:
    """sin(pi x) / (pi x), which is 1 at zero."""
    phase = math.pi * _as_ours(x)
    return scalar_if_0d(where(phase == 0, 1, sin(phase) / phase))


def piecewise(x: Any, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> ndarray:
    """Each function, or constant, on the elements that meet its condition. The last one wins.

    One more function than conditions serves the elements that meet none, which are otherwise 0.
    """
    x = asarray(x)
    if np.isscalar(condlist) or (x.ndim and np.ndim(condlist[0]) == 0):
        condlist = [condlist]
    conditions = [asarray(condition, bool, x.device) for condition in condlist]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~functools.reduce(operator.or_, conditions))
    if len(funclist) != len(conditions):
        raise ValueError(f"{len(funclist)} functions were given for {len(condlist)} conditions")
    result = _core.full(x.shape, 0, x.dtype, "C", x.device)
    for condition, piece in zip(conditions, funclist, strict=True):
        if not callable(piece):
            result[condition] = piece
        elif (values := x[condition]).size:
            result[condition] = piece(values, *args, **kw)
    return result
