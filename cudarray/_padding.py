"""`pad`. Most margins are made of slices of the array itself, and fuse with what reads them."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cudarray import _core
from cudarray._advanced import element_strides
from cudarray._core import asarray, broadcast_to, ndarray, positions
from cudarray._fallback import fallback
from cudarray._joining import concatenate
from cudarray._quantiles import median
from cudarray._ranges import linspace
from cudarray._shapes import flip
from cudarray._tools import along, normalize_axis_index, with_extent
from cudarray._ufuncs import maximum, minimum, rint

__all__ = ["pad"]

_Widths = list[list[int]]


class _Run(NamedTuple):
    """A stretch of one axis of the result, and the slice of the array that fills it."""

    start: int
    length: int
    source: slice


def _pairs(values: Any, ndim: int) -> list[list[Any]]:
    """A (before, after) pair for each axis."""
    pairs: list[list[Any]] = np.broadcast_to(values, (ndim, 2)).tolist()
    return pairs


def _widths(pad_width: Any, ndim: int) -> _Widths:
    if type(pad_width) is int and pad_width >= 0:
        return [[pad_width, pad_width]] * ndim
    if isinstance(pad_width, dict):
        given = {normalize_axis_index(axis, ndim): width for axis, width in pad_width.items()}
        pad_width = [np.broadcast_to(given.get(axis, 0), 2) for axis in range(ndim)]
    widths = np.asarray(pad_width)
    if widths.dtype.kind != "i":
        raise TypeError(f"pad_width must hold signed integers, not {widths.dtype}")
    if (widths < 0).any():
        raise ValueError(f"pad_width holds a negative width, {widths.min()}")
    return _pairs(widths, ndim)


def _framed(a: ndarray, widths: _Widths, value: Any) -> ndarray:
    shape = [extent + sum(pair) for extent, pair in zip(a.shape, widths, strict=True)]
    frame = _core.full(shape, value, a.dtype, _order(a), a.device)
    return _core.updated(frame, a, [before for before, _ in widths]) if a.size else frame


def _order(a: ndarray) -> str:
    return "F" if a._is_contiguous("F") and not a._is_contiguous("C") else "C"


def _along_only(axis: int, pair: list[int], ndim: int) -> _Widths:
    return [pair if at == axis else [0, 0] for at in range(ndim)]


def _pad_constant(a: ndarray, widths: _Widths, values: Any) -> ndarray:
    if a.dtype.kind == "u" and type(values) is int:
        values %= 256**a.itemsize  # as in NumPy, -1 pads with the largest value
    if np.ndim(values) == 0:
        return _framed(a, widths, values)
    for axis, (first, last) in enumerate(_pairs(values, a.ndim)):
        before, after = widths[axis]
        a = _framed(a, _along_only(axis, [before, 0], a.ndim), first)
        a = _framed(a, _along_only(axis, [0, after], a.ndim), last)
    return a


def _margin(mode: str, extent: int, start: int, stop: int) -> Iterator[tuple[int, slice]]:
    """The lengths and sources of the runs that cover positions outside [0, extent)."""
    if start < stop and (mode == "edge" or extent == 1):
        yield stop - start, slice(0, 1) if start < 0 else slice(extent - 1, extent)
        return
    # The extended axis is made of laps. With a mirror, every other lap runs backwards.
    lap = extent - 1 if mode == "reflect" else extent
    while start < stop:
        number, first = divmod(start, lap)
        length = min(lap - first, stop - start)
        if mode == "wrap" or number % 2 == 0:
            yield length, slice(first, first + length)
        else:
            yield length, slice(-1 - first, -1 - first - length, -1)
        start += length


def _runs(mode: str, extent: int, before: int, after: int) -> list[_Run]:
    runs, start = [], 0
    for length, source in (
        *_margin(mode, extent, -before, 0),
        (extent, slice(None)),
        *_margin(mode, extent, extent, extent + after),
    ):
        runs.append(_Run(start, length, source))
        start += length
    return runs


def _pad_with_slices(a: ndarray, widths: _Widths, mode: str) -> ndarray:
    runs = [_runs(mode, extent, *pair) for extent, pair in zip(a.shape, widths, strict=True)]
    padded_axes = [axis for axis, pair in enumerate(widths) if any(pair)]
    if len(padded_axes) > 1 and math.prod(map(len, runs)) > _core.MOST_PENDING_PIECES:
        for axis in padded_axes:
            a = _pad_with_slices(a, _along_only(axis, widths[axis], a.ndim), mode)
        return a
    boxes = []
    for box in itertools.product(*runs):
        starts, lengths, sources = zip(*box, strict=True)
        piece = a[sources]
        boxes.append((piece if piece.shape == lengths else broadcast_to(piece, lengths), starts))
    if len(padded_axes) == 1:
        return _core.join(tuple(piece for piece, _ in boxes), padded_axes[0], _order(a) == "F")
    shape = [axis[-1].start + axis[-1].length for axis in runs]
    result = _core.full(shape, 0, a.dtype, _order(a), a.device)
    for piece, starts in boxes:
        result = _core.updated(result, piece, starts)
    return result


def _sources(mode: str, extent: int, pair: list[int], device: str) -> Any:
    """Where along one axis of the array each position of the result comes from."""
    before, after = pair
    places = positions(before + extent + after, device) - before
    if mode == "edge" or extent == 1:
        return minimum(maximum(places, 0), extent - 1)
    if mode == "wrap":
        return places % extent
    repeats_edge = mode == "symmetric"
    period = 2 * (extent - 1 + repeats_edge)
    phase = places % period
    return minimum(phase, period - repeats_edge - phase)


def _pad_by_gathering(a: ndarray, widths: _Widths, mode: str) -> ndarray:
    """One load for each element, where a GPU would load it from every box and keep one."""
    offsets: Any = None
    for extent, stride, pair in zip(a.shape, element_strides(a), widths, strict=True):
        term = _sources(mode, extent, pair, a.device) if any(pair) else positions(extent, a.device)
        term = term if stride == 1 else term * stride
        offsets = term if offsets is None else offsets[..., None] + term
    return _core.gather(a, offsets)


def _ramps(a: ndarray, axis: int, widths: list[int], ends: list[Any]) -> list[Any]:
    before, after = (
        linspace(end, a[along(axis, at)], width, endpoint=False, dtype=a.dtype, axis=axis)
        for at, width, end in zip((0, -1), widths, ends, strict=True)
    )
    return [before, flip(after, axis)]


def _statistics(
    function: Callable[..., Any], a: ndarray, axis: int, widths: list[int], lengths: list[Any]
) -> list[Any]:
    """Two margins, each filled with `function` of its `length` nearest values, or of them all."""
    extent = a.shape[axis]
    first, last = (extent if length is None else min(round(length), extent) for length in lengths)
    if first < 0 or last < 0:
        raise ValueError(f"stat_length is negative: {min(first, last)}")

    def summary(start: int, stop: int) -> Any:
        value = function(a[along(axis, slice(start, stop))], axis, keepdims=True)
        value = rint(value) if a.dtype.kind in "iu" and value.dtype != a.dtype else value
        return value.astype(a.dtype)

    before = summary(0, first)
    after = before if first == last == extent else summary(extent - last, extent)
    return [
        broadcast_to(value, with_extent(a.shape, axis, width))
        for value, width in zip((before, after), widths, strict=True)
    ]


# For each mode whose margins are computed: what makes two, and its keyword with its default.
_COMPUTED: dict[str, tuple[Callable[..., Any], str, Any]] = {
    "linear_ramp": (_ramps, "end_values", 0),
    "maximum": (functools.partial(_statistics, _core.max), "stat_length", None),
    "minimum": (functools.partial(_statistics, _core.min), "stat_length", None),
    "mean": (functools.partial(_statistics, _core.mean), "stat_length", None),
    "median": (functools.partial(_statistics, median), "stat_length", None),
}


def _pad_computed(a: ndarray, widths: _Widths, margins: Callable[..., Any], settings: Any) -> Any:
    for axis, pair in enumerate(_pairs(settings, a.ndim)):
        before, after = margins(a, axis, widths[axis], pair)
        a = concatenate([before, a, after], axis)
    return a


def pad(array: Any, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Any:
    """A copy of `array` with margins.

    An odd reflection, or a function as the mode, takes the fallback.
    """
    a = asarray(array)
    widths = _widths(pad_width, a.ndim)
    if mode == "constant" and kwargs.keys() <= {"constant_values"}:
        return _pad_constant(a, widths, kwargs.get("constant_values", 0)) if a.ndim else a.copy()
    if mode in _COMPUTED and a.size and a.ndim:
        margins, keyword, default = _COMPUTED[mode]
        if kwargs.keys() <= {keyword}:
            padded = _pad_computed(a, widths, margins, kwargs.get(keyword, default))
            return padded.astype(a.dtype, _order(a), copy=False)
    is_mirror = mode in ("reflect", "symmetric")
    has_options = kwargs and not (is_mirror and kwargs == {"reflect_type": "even"})
    if has_options or not (is_mirror or mode in ("edge", "wrap", "empty")):
        return fallback(np.pad, a, pad_width, mode, **kwargs)
    if a.ndim == 0:
        return a.copy()
    if a.size and mode != "empty":
        gathers = a.device == "cuda" and sum(map(any, widths)) > 1 and _order(a) == "C"
        return (_pad_by_gathering if gathers else _pad_with_slices)(a, widths, mode)
    for axis, pair in enumerate(widths):
        if mode != "empty" and a.shape[axis] == 0 and any(pair):
            raise ValueError(f"the mode {mode!r} cannot extend the empty axis {axis}")
    return _framed(a, widths, 0)
