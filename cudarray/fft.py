"""Discrete Fourier transforms: numpy.fft, on cuFFT."""

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._core import asarray, moveaxis, ndarray, positions, where
from cudarray._fallback import module_getattr
from cudarray._products import conjugated
from cudarray._shapes import flip
from cudarray._small_work import by_numpy, suit_host_library
from cudarray._tools import deliver, normalize_axis_index

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]
__getattr__ = module_getattr(__name__, "numpy.fft")

_MOST_AXES = 3  # in one plan of cuFFT
_OPPOSITE_NORM = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


class _Kind(NamedTuple):
    numpys: Callable[..., Any]  # along one axis
    inverse: bool = False
    from_real: bool = False
    to_real: bool = False


_FORWARD = _Kind(np.fft.fft)
_INVERSE = _Kind(np.fft.ifft, inverse=True)
_FROM_REAL = _Kind(np.fft.rfft, from_real=True)
_TO_REAL = _Kind(np.fft.irfft, inverse=True, to_real=True)


def _resized(a: ndarray, extents: list[int]) -> ndarray:
    """`a` with its last axes cut short, or padded with zeros, to `extents`."""
    shape = (*a.shape[: -len(extents)], *extents)
    if shape == a.shape:
        return a
    kept: ndarray = a[tuple(map(slice, shape))]
    if kept.shape == shape:
        return kept
    return _core.updated(_core.full(shape, 0, a.dtype, "C", a.device), kept, [0] * a.ndim)


def _hermitian_copy(half: ndarray, lengths: list[int]) -> ndarray:
    """Half of a spectrum, less the part that no real signal has.

    NumPy drops that part, and cuFFT's result would be undefined. It lies in the planes that are
    their own mirror images: those of frequency zero and of the Nyquist frequency.
    """
    result = half.copy()
    others = range(half.ndim - len(lengths), half.ndim - 1)
    for frequency in (0,) if lengths[-1] % 2 else (0, lengths[-1] // 2):
        plane = half[..., frequency : frequency + 1]
        if others:
            shifts = [int(axis in others) for axis in range(half.ndim)]
            image = _core.roll(flip(plane, others), shifts, range(plane.ndim))
            plane = (plane + conjugated(image)) * 0.5
        result[..., frequency : frequency + 1] = plane if others else plane.real
    return result


def _run_plan(kind: _Kind, a: ndarray, lengths: list[int], axes: list[int]) -> Any:
    """The unscaled transform along a few distinct axes, of values in a dtype of cuFFT's."""
    last = list(range(a.ndim - len(axes), a.ndim))
    if axes != last:
        return moveaxis(_run_plan(kind, moveaxis(a, axes, last), lengths, last), last, axes)
    if kind.to_real:
        a = _hermitian_copy(_resized(a, [*lengths[:-1], lengths[-1] // 2 + 1]), lengths)
        dtype = a.dtype.char.lower()
    else:
        a = _resized(a, lengths).astype(a.dtype, "C", copy=False)
        dtype = a.dtype.char.upper()
    if 1 in lengths:  # such an axis is alone in its plan
        return a.real.copy() if kind.to_real else a.astype(dtype)
    result = _core.fourier(a, lengths, dtype, kind.inverse)
    return _core.fourier(a.copy(), lengths, dtype, kind.inverse) if result is None else result


def _on_cufft(kind: _Kind, a: ndarray, lengths: list[int], axes: list[int]) -> Any:
    """Takes the axes in NumPy's order, which shows when one is repeated: the real axis is last."""
    if len(axes) == 1 or (len(set(axes)) == len(axes) <= _MOST_AXES and 1 not in lengths):
        return _run_plan(kind, a, lengths, axes)
    others = _INVERSE if kind.inverse else _FORWARD
    middle = len(axes) // 2
    if kind.to_real:
        for length, axis in zip(lengths[:middle], axes, strict=False):
            a = _run_plan(others, a, [length], [axis])
        return _on_cufft(kind, a, lengths[middle:], axes[middle:])
    a = _on_cufft(kind, a, lengths[middle:], axes[middle:])
    return _on_cufft(others, a, lengths[:middle], axes[:middle])


def _on_gpu(kind: _Kind, a: ndarray, lengths: list[int], axes: list[int], norm: Any) -> Any:
    working = "f" if a.dtype.char in "efF" else "d"
    source = a.astype(working if kind.from_real else working.upper(), copy=False)
    result = _on_cufft(kind, source, lengths, axes)
    if norm == "ortho":
        result = result * (1 / math.sqrt(math.prod(lengths)))
    elif (norm == "forward") != kind.inverse:
        result = result * (1 / math.prod(lengths))
    if kind.to_real and len(axes) == 1 and a.dtype.char == "e":
        result = result.astype(a.dtype)
    if a._is_contiguous("C"):
        return result.astype(result.dtype, "C", copy=False)
    return result


def _on_host(kind: _Kind, a: Any, lengths: list[int], axes: list[int], norm: Any) -> Any:
    """Takes the axes of a NumPy array in NumPy's order."""
    others = _INVERSE if kind.inverse else _FORWARD
    steps = list(zip([others] * (len(axes) - 1) + [kind], lengths, axes, strict=True))
    for own, length, axis in steps if kind.to_real else reversed(steps):
        a = own.numpys(a, length, axis, norm)
    return a


def _check_norm(norm: Any) -> None:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}")


def _length(kind: _Kind, given: Any, extent: int) -> int:
    if given is None:
        length = 2 * (extent - 1) if kind.to_real else extent
    else:
        length = operator.index(given)
    if length < 1:
        raise ValueError(f"a transform needs at least 1 point, not {length}")
    return length


def _transform(
    kind: _Kind, a: ndarray, lengths: list[int], axes: list[int], norm: Any, out: Any
) -> Any:
    _check_norm(norm)
    if kind.from_real and a.dtype.kind == "c":
        raise TypeError(f"a transform of real values cannot take {a.dtype}")
    if (
        a.size == 0
        or a.device == "cpu"
        or (suit_host_library(a) and max(lengths) < _core.host_below())
    ):
        return deliver(by_numpy(lambda x: _on_host(kind, x, lengths, axes, norm), a), out)
    return deliver(_on_gpu(kind, a, lengths, axes, norm), out)


def _along_one(kind: _Kind, a: Any, n: Any, axis: int, norm: Any, out: Any) -> Any:
    a = asarray(a)
    axis = normalize_axis_index(axis, a.ndim)
    return _transform(kind, a, [_length(kind, n, a.shape[axis])], [axis], norm, out)


def _along_many(kind: _Kind, a: Any, s: Any, axes: Any, norm: Any, out: Any) -> Any:
    a = asarray(a)
    if axes is None:
        axes = range(a.ndim) if s is None else range(-len(s), 0)
    axes = [normalize_axis_index(axis, a.ndim) for axis in axes]
    s = [None] * len(axes) if s is None else list(s)
    if len(s) != len(axes):
        raise ValueError(f"there are {len(s)} lengths for {len(axes)} axes")
    if not axes:
        if kind.from_real or kind.to_real:
            raise IndexError("a transform of real values needs an axis")
        return deliver(a, out)
    kinds = [_FORWARD] * (len(axes) - 1) + [kind]
    lengths = [
        _length(own, a.shape[axis] if given == -1 else given, a.shape[axis])
        for own, given, axis in zip(kinds, s, axes, strict=True)
    ]
    return _transform(kind, a, lengths, axes, norm, out)


_Integers = Sequence[int] | None
_Norm = str | None


def fft(a: Any, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Any = None) -> Any:
    """The discrete Fourier transform along an axis, cut or padded to `n` points."""
    return _along_one(_FORWARD, a, n, axis, norm, out)


def ifft(a: Any, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Any = None) -> Any:
    """The inverse of `fft`."""
    return _along_one(_INVERSE, a, n, axis, norm, out)


def rfft(a: Any, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Any = None) -> Any:
    """The non-negative frequencies of the transform of real values."""
    return _along_one(_FROM_REAL, a, n, axis, norm, out)


def irfft(a: Any, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Any = None) -> Any:
    """The inverse of `rfft`, with `n` real points."""
    return _along_one(_TO_REAL, a, n, axis, norm, out)


def hfft(a: Any, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Any = None) -> Any:
    """The real transform of a Hermitian signal, of which `a` is the first half."""
    _check_norm(norm)
    return irfft(conjugated(asarray(a)), n, axis, _OPPOSITE_NORM[norm], out)


def ihfft(a: Any, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Any = None) -> Any:
    """The inverse of `hfft`."""
    _check_norm(norm)
    return deliver(conjugated(rfft(a, n, axis, _OPPOSITE_NORM[norm])), out)


def fftn(
    a: Any, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: Any = None
) -> Any:
    """`fft` along several axes, cut or padded to the lengths `s`."""
    return _along_many(_FORWARD, a, s, axes, norm, out)


def ifftn(
    a: Any, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: Any = None
) -> Any:
    """The inverse of `fftn`."""
    return _along_many(_INVERSE, a, s, axes, norm, out)


def rfftn(
    a: Any, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: Any = None
) -> Any:
    """`rfft` along the last of several axes, and `fft` along the rest."""
    return _along_many(_FROM_REAL, a, s, axes, norm, out)


def irfftn(
    a: Any, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: Any = None
) -> Any:
    """The inverse of `rfftn`."""
    return _along_many(_TO_REAL, a, s, axes, norm, out)


def fft2(
    a: Any, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: Any = None
) -> Any:
    """`fft` along two axes, cut or padded to the lengths `s`."""
    return _along_many(_FORWARD, a, s, axes, norm, out)


def ifft2(
    a: Any, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: Any = None
) -> Any:
    """The inverse of `fft2`."""
    return _along_many(_INVERSE, a, s, axes, norm, out)


def rfft2(
    a: Any, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: Any = None
) -> Any:
    """`rfft` along the last of two axes, and `fft` along the rest."""
    return _along_many(_FROM_REAL, a, s, axes, norm, out)


def irfft2(
    a: Any, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: Any = None
) -> Any:
    """The inverse of `rfft2`."""
    return _along_many(_TO_REAL, a, s, axes, norm, out)


def _frequency_step(n: Any, d: Any) -> Any:
    if not isinstance(n, (int, numbers.Integral)) or n < 0:
        raise ValueError(f"n must be a non-negative integer, not {n!r}")
    return 1.0 / (n * d)


def fftfreq(
    n: int, d: Any = 1.0, device: str | None = None, *, dtype: DTypeLike | None = None
) -> Any:
    """The frequencies of the results of `fft`, for `n` samples that are `d` apart."""
    step = _frequency_step(n, d)
    cycles = positions(n, device)
    result = where(cycles < (n + 1) // 2, cycles, cycles - n) * step
    return result if dtype is None else result.astype(dtype)


def rfftfreq(
    n: int, d: Any = 1.0, device: str | None = None, *, dtype: DTypeLike | None = None
) -> Any:
    """The frequencies of the results of `rfft`, for `n` samples that are `d` apart."""
    step = _frequency_step(n, d)
    result = positions(n // 2 + 1, device) * step
    return result if dtype is None else result.astype(dtype)


def _shifted(x: Any, axes: Any, direction: int) -> ndarray:
    a = asarray(x)
    shifts = [0] * a.ndim
    for axis in range(a.ndim) if axes is None else axes if np.iterable(axes) else [axes]:
        shifts[normalize_axis_index(axis, a.ndim)] += direction * (a.shape[axis] // 2)
    return _core.roll(a, shifts, range(a.ndim))


def fftshift(x: Any, axes: Any = None) -> ndarray:
    """Moves frequency zero to the middle of each of `axes`."""
    return _shifted(x, axes, 1)


def ifftshift(x: Any, axes: Any = None) -> ndarray:
    """The inverse of `fftshift`."""
    return _shifted(x, axes, -1)
