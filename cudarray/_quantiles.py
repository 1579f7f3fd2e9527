"""Medians and quantiles. The GPU sorts each reduced slice, and reads them off."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cudarray import _core
from cudarray._core import asarray, broadcast_to, ndarray, where
from cudarray._fallback import host_copy, map_nested
from cudarray._moments import aligned_weights
from cudarray._rows import argsort_rows, pick, sort_rows
from cudarray._small_work import by_numpy, operand_beside, suit_host
from cudarray._tools import axes_of, deliver, scalar_if_0d
from cudarray._ufuncs import ceil, floor, isnan, maximum, minimum, rint

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

_LONG_SLICE = 1 << 12

# Methods that choose one of the `n` sorted elements, by its position.
_CHOICES: dict[str, Callable[[Any, Any], Any]] = {
    "lower": lambda n, q: floor((n - 1) * q),
    "higher": lambda n, q: ceil((n - 1) * q),
    "nearest": lambda n, q: rint((n - 1) * q),
    "inverted_cdf": lambda n, q: ceil(n * q - 1),
    "closest_observation": lambda n, q: rint(n * q) - 1,
}


def _plotting_position(alpha: float, beta: float) -> Callable[[Any, Any], Any]:
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


# Methods that interpolate, at a position between two elements.
_BLENDS: dict[str, Callable[[Any, Any], Any]] = {
    "linear": lambda n, q: (n - 1) * q,
    "midpoint": lambda n, q: (floor((n - 1) * q) + ceil((n - 1) * q)) / 2,
    "averaged_inverted_cdf": lambda n, q: (ceil(n * q - 1) + floor(n * q)) / 2,
    "interpolated_inverted_cdf": _plotting_position(0, 1),
    "hazen": _plotting_position(1 / 2, 1 / 2),
    "weibull": _plotting_position(0, 0),
    "median_unbiased": _plotting_position(1 / 3, 1 / 3),
    "normal_unbiased": _plotting_position(3 / 8, 3 / 8),
}


class _Slices:
    """The slices of an array that a reduction over `axis` reads, as rows."""

    def __init__(self, a: ndarray, axis: Any, keepdims: bool) -> None:
        reduced = axes_of(axis, a.ndim)
        kept = [i for i in range(a.ndim) if i not in reduced]
        self._axes = (*kept, *reduced)
        self.length = math.prod(a.shape[i] for i in reduced)
        self.result_shape = tuple(
            1 if i in reduced else a.shape[i] for i in range(a.ndim) if keepdims or i in kept
        )

    def of(self, a: ndarray) -> ndarray:
        return a.transpose(self._axes).reshape(-1, self.length)


def _count(ordered: ndarray, skips_nan: bool) -> Any:
    """How many elements of each row take part."""
    if skips_nan and ordered.dtype.kind in "fc":
        return (~isnan(ordered)).sum(axis=1, keepdims=True)
    return _core.full((1, 1), ordered.shape[1], np.int64, "C", ordered.device)


def _at(ordered: ndarray, count: Any, position: Any) -> ndarray:
    """The element nearest to a whole `position`. A row with none that takes part gives NaN."""
    return pick(ordered, maximum(minimum(position.astype(np.int64), count - 1), 0))


def _spread_nan(result: Any, ordered: ndarray) -> Any:
    if ordered.dtype.kind not in "fc":
        return result
    first, last = ordered[:, :1], ordered[:, -1:]
    return where(isnan(last), last, where(isnan(first), first, result))


def _median(a: Any, axis: Any, keepdims: bool, *, skips_nan: bool) -> Any:
    a = asarray(a)
    slices = _Slices(a, axis, keepdims) if a.size else None
    # NumPy selects in linear time, but pays dearly for each slice, above all if it skips NaN.
    if slices is None or (suit_host(a) and slices.length >= min(a.size, _LONG_SLICE)):
        return by_numpy(np.nanmedian if skips_nan else np.median, a, axis, keepdims=keepdims)
    ordered = sort_rows(slices.of(a), nan_may_lead=not skips_nan)
    count = _count(ordered, skips_nan)
    dtype = a.dtype if a.dtype.kind in "fc" else np.dtype(np.float64)
    wide = np.promote_types(dtype, np.float32)
    low, high = (_at(ordered, count, n >> 1).astype(wide) for n in (count - 1, count))
    result = where(count & 1, low, (low + high) / 2).astype(dtype)
    if not skips_nan:
        result = _spread_nan(result, ordered)
    return scalar_if_0d(result.reshape(slices.result_shape))


def median(
    a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> Any:
    """The middle value. `a` is left as it is, whatever `overwrite_input` allows."""
    return deliver(_median(a, axis, keepdims, skips_nan=False), out, "unsafe")


def nanmedian(
    a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> Any:
    """The middle value of those that are not NaN."""
    return deliver(_median(a, axis, keepdims, skips_nan=True), out, "unsafe")


def _estimate(ordered: ndarray, count: Any, q: ndarray, method: str, dtype: Any) -> Any:
    """A row of quantiles for each sorted row."""
    position = (_CHOICES.get(method) or _BLENDS[method])(count.astype(q.dtype), q)
    if method in _CHOICES or (method == "linear" and q.dtype.kind != "f"):
        return _at(ordered, count, position)
    whole = floor(position)
    low, high = _at(ordered, count, whole), _at(ordered, count, whole.astype(np.int64) + 1)
    # Stepping from the nearer end is exact at both, and monotonic.
    fraction, gap = position - whole, (high - low).astype(dtype)
    return where(
        fraction < 0.5,
        low.astype(dtype) + gap * fraction.astype(dtype),
        high.astype(dtype) - gap * (1 - fraction).astype(dtype),
    )


def _sort_weighted(rows: ndarray, weights: ndarray, skips_nan: bool) -> tuple[ndarray, Any]:
    """The sorted rows, and the share of its row's weight up to and including each element."""
    if (weights < 0).any():
        raise ValueError("weights must not be negative")
    order = argsort_rows(rows)
    ordered = pick(rows, order)
    amounts: Any = pick(weights, order).astype(np.float64)
    if skips_nan:
        amounts = where(isnan(ordered), 0, amounts)
    totals = amounts.cumsum(axis=1)
    shares = totals / totals[:, -1:]
    is_undefined = isnan(shares[:, -1])
    if (is_undefined & ~isnan(ordered[:, 0]) if skips_nan else is_undefined).any():
        raise ValueError("the weights of a slice are all zero, or include NaN or infinity")
    return ordered, shares


def _first_reaching(shares: Any, q: ndarray) -> Any:
    """For each row and `q`, the place of the first element with weight whose share reaches it."""
    shares = (shares.astype(q.dtype) if q.dtype.kind == "f" else shares)[:, None, :]
    return ((shares < q[:, None]) | (shares == 0)).sum(axis=2)


def _quantile_function(name: str, whole: int, *, skips_nan: bool) -> Callable[..., Any]:
    """NumPy's function `name`, whose `q` runs from 0 to `whole`."""
    numpys = getattr(np, name)

    def on_gpu(a: ndarray, q: Any, axis: Any, method: str, keepdims: bool, weights: Any) -> Any:
        slices = _Slices(a, axis, keepdims)
        if weights is None:  # first, so that the GPU sorts while the rest is recorded
            ordered = sort_rows(slices.of(a), nan_may_lead=not skips_nan)
        # On one element, NumPy checks the arguments, and shows the result's dtype and q's shape.
        one_weight = None if weights is None else np.ones(1)
        trial = numpys(np.zeros(1, a.dtype), q, method=method, weights=one_weight)
        parts = np.ravel(q) if whole == 1 else np.ravel(q) / whole
        levels = asarray(parts, None if parts.dtype.kind == "f" else np.int64, a.device)
        if weights is None:
            result = _estimate(ordered, _count(ordered, skips_nan), levels, method, trial.dtype)
        else:
            amounts = slices.of(broadcast_to(aligned_weights(weights, a.shape, axis), a.shape))
            ordered, shares = _sort_weighted(slices.of(a), amounts, skips_nan)
            result = _at(ordered, _count(ordered, skips_nan), _first_reaching(shares, levels))
        if not skips_nan:
            result = _spread_nan(result, ordered)
        result = result.T.astype(trial.dtype, "C")
        return scalar_if_0d(result.reshape(trial.shape + slices.result_shape))

    def function(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
        *,
        weights: Any = None,
    ) -> Any:
        a, q = asarray(a), map_nested(host_copy, q)
        weights = operand_beside(a, weights)
        if suit_host(a, weights) or a.size == 0:
            result = by_numpy(numpys, a, q, axis, method=method, keepdims=keepdims, weights=weights)
        else:
            result = on_gpu(a, q, axis, method, keepdims, weights)
        return deliver(result, out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The values below which lie `q` parts in {whole} of the elements" + (
        " that are not NaN." if skips_nan else "."
    )
    return function


quantile = _quantile_function("quantile", 1, skips_nan=False)
percentile = _quantile_function("percentile", 100, skips_nan=False)
nanquantile = _quantile_function("nanquantile", 1, skips_nan=True)
nanpercentile = _quantile_function("nanpercentile", 100, skips_nan=True)
