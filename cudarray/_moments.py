"""Weighted means, variances and standard deviations."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._core import (
    any,
    asarray,
    generic,
    moveaxis,
    ndarray,
    sum,
)
from cudarray._fallback import fallback
from cudarray._shapes import mask_for
from cudarray._tools import (
    axes_of,
    common_dtype,
    deliver,
    method,
    operands,
    scalar_if_0d,
    with_ndim,
)
from cudarray._ufuncs import fmax, isnan, multiply, sqrt

__all__ = ["average", "nanstd", "nanvar", "std", "var"]

# The dtype of a variance, where it is not float64.
_REAL_DTYPES = {"e": np.float16, "f": np.float32, "F": np.float32}


def aligned_weights(weights: ndarray, shape: tuple[int, ...], axis: Any) -> Any:
    """The weights for `axis`, shaped to broadcast against `shape`."""
    if weights.shape == shape:
        return weights
    if axis is None:
        raise TypeError(f"weights of shape {weights.shape} for shape {shape} need an axis")
    axes = axes_of(axis, len(shape))
    if weights.shape != tuple(shape[at] for at in axes):
        raise ValueError(f"weights of shape {weights.shape} do not fit axis {axis} of {shape}")
    return moveaxis(with_ndim(weights, len(shape)), range(-len(axes), 0), axes)


def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    """The weighted mean. With `returned`, also the sum of the weights."""
    axis = tuple(axis) if isinstance(axis, (list, range)) else axis
    if weights is None:
        a = asarray(a)
        result = a.mean(axis, keepdims=keepdims)
        total = math.prod(a.shape[at] for at in axes_of(axis, a.ndim))
    else:
        a, weights = operands(a, weights)
        weights = aligned_weights(weights, a.shape, axis)
        dtype = np.result_type(a.dtype, weights.dtype, a.dtype if a.dtype.kind in "fc" else float)
        total = weights.sum(axis, dtype, None, keepdims)
        result = multiply(a, weights, dtype=dtype).sum(axis, None, None, keepdims) / total
        if any(total == 0):
            raise ZeroDivisionError("the weights add up to zero")
    if not returned:
        return result
    return result, scalar_if_0d(_core.full(result.shape, total, result.dtype, "C", a.device))


def _variance(a: ndarray, axis: Any, ddof: Any, keepdims: bool, where: Any, centre: Any) -> Any:
    """In double precision. Only a mask needs a second pass, to find the mean first."""
    is_complex = a.dtype.kind == "c"
    if where is True and centre is None:
        total = _core.deviance(a.real if is_complex else a, axis, keepdims)
        if is_complex:
            total += _core.deviance(a.imag, axis, keepdims)
        count = a.size // total.size if total.size else 0
        return total / (count - ddof if count > ddof else 0)
    mask = mask_for(where, a)
    a = a.astype(complex if is_complex else float, copy=False)
    if centre is None:
        centre = a.sum(axis, None, None, True, where=mask) / mask.sum(axis, None, None, True)
    offset = a - centre
    squares = offset.real**2 + offset.imag**2 if is_complex else offset * offset
    total = sum(squares, axis, None, None, keepdims, where=mask)
    return total / fmax(mask.sum(axis, None, None, keepdims) - ddof, 0)


def _spread_function(name: str, summary: str) -> Any:
    """Makes var, std, nanvar or nanstd, which share their arguments and most of their work."""
    skips_nan, is_root = name.startswith("nan"), name.endswith("std")

    def spread(
        a: Any,
        axis: Any = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Any = None,
        correction: Any = None,
    ) -> Any:
        if correction is not None:
            if ddof != 0:
                raise ValueError("give ddof or correction, not both")
            ddof = correction
        if _core.overrides_numpy(a) and out is None and mean is None and where is True:
            return getattr(np, name)(a, axis, dtype, None, ddof, keepdims)  # as `sum` does
        a = asarray(a)
        if dtype is None:
            keeps_dtype = mean is None or skips_nan or a.dtype.kind not in "fc"
            dtype = _REAL_DTYPES.get(
                (a.dtype if keeps_dtype else common_dtype(a, mean)).char, float
            )
        elif np.dtype(dtype).kind not in ("c" if a.dtype.kind == "c" else "fc"):
            options = {"where": where} if mean is None else {"where": where, "mean": mean}
            return fallback(getattr(np, name), a, axis, dtype, out, ddof, keepdims, **options)
        if skips_nan and a.dtype.kind in "fc":
            where = mask_for(where, a) & ~isnan(a)
            is_defined = sum(where, axis, None, None, keepdims) > ddof
            result = _variance(a, axis, ddof, keepdims, where, mean)
            result = scalar_if_0d(_core.where(is_defined, result, math.nan))
        else:
            result = _variance(a, axis, ddof, keepdims, where, mean)
        result = sqrt(result) if is_root else result
        return result.astype(dtype) if out is None else deliver(result, out, "unsafe")

    spread.__name__ = spread.__qualname__ = name
    spread.__doc__ = summary
    return spread


var = method(generic)(_spread_function("var", "The mean squared distance from the mean."))
std = method(generic)(_spread_function("std", "The square root of the variance, `var`."))
nanvar = _spread_function("nanvar", "The variance of the values that are not NaN.")
nanstd = _spread_function("nanstd", "The standard deviation of the values that are not NaN.")
