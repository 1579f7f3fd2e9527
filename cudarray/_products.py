"""Products of vectors, matrices and tensors. Those that sum come down to the matrix product."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._core import generic, moveaxis, ndarray, roll
from cudarray._fallback import fallback
from cudarray._tools import (
    deliver,
    method,
    normalize_axis_index,
    normalize_axis_tuple,
    operands,
    scalar_if_0d,
    with_ndim,
)
from cudarray._ufuncs import conjugate, multiply

__all__ = [
    "cross",
    "dot",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "tensordot",
    "vdot",
    "vecdot",
    "vecmat",
]

_core.set_hook("matmul", _core.matmul)


def conjugated(a: Any) -> Any:
    return conjugate(a) if a.dtype.kind == "c" else a


def _with_axes_last(a: ndarray, axes: Sequence[int]) -> ndarray:
    return a.transpose([axis for axis in range(a.ndim) if axis not in axes] + list(axes))


def _factors(
    name: str, values: tuple[Any, Any], ranks: tuple[int, int], dtype: Any, casting: Any
) -> list[ndarray]:
    """The operands of a product ufunc, which have at least `ranks` axes, in its loop's dtype."""
    a, b = operands(*values)
    if a.ndim < ranks[0] or b.ndim < ranks[1]:
        raise ValueError(
            f"{name} needs operands of at least {ranks[0]} and {ranks[1]} axes, "
            f"not shapes {a.shape} and {b.shape}"
        )
    if dtype is None and casting == "same_kind":
        return [a, b]
    signature: Any = (None, None, None if dtype is None else np.dtype(dtype))
    loop = np.matmul.resolve_dtypes((a.dtype, b.dtype, None), signature=signature, casting=casting)
    return [a.astype(loop[0], copy=False), b.astype(loop[1], copy=False)]


def _finish(result: Any, out: Any, casting: Any, core_ndim: int) -> Any:
    """As in any ufunc, the result is repeated along further leading axes of `out`."""
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    if isinstance(out, (ndarray, np.ndarray)) and out.ndim >= result.ndim:
        core = result.shape[result.ndim - core_ndim :]
        shape = out.shape[: out.ndim - core_ndim] + core
        if shape != result.shape:
            result = _core.full(shape, result, result.dtype, "C", result.device)
    return deliver(result, out, casting)


def matmul(
    x1: Any,
    x2: Any,
    /,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
    **options: Any,
) -> Any:
    """The matrix product, of each pair in two broadcast stacks of matrices."""
    if options:
        return fallback(np.matmul, x1, x2, out=out, dtype=dtype, casting=casting, **options)
    if out is None and dtype is None and casting == "same_kind":
        return _core.matmul(x1, x2)
    a, b = _factors("matmul", (x1, x2), (1, 1), dtype, casting)
    return _finish(_core.matmul(a, b), out, casting, (a.ndim > 1) + (b.ndim > 1))


def matvec(
    x1: Any,
    x2: Any,
    /,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
    **options: Any,
) -> Any:
    """The product of each matrix of `x1` with each vector of `x2`."""
    if options:
        return fallback(np.matvec, x1, x2, out=out, dtype=dtype, casting=casting, **options)
    a, b = _factors("matvec", (x1, x2), (2, 1), dtype, casting)
    return _finish(_core.matmul(a, b[..., None])[..., 0], out, casting, 1)


def vecmat(
    x1: Any,
    x2: Any,
    /,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
    **options: Any,
) -> Any:
    """The product of each conjugated vector of `x1` with each matrix of `x2`."""
    if options:
        return fallback(np.vecmat, x1, x2, out=out, dtype=dtype, casting=casting, **options)
    a, b = _factors("vecmat", (x1, x2), (1, 2), dtype, casting)
    return _finish(_core.matmul(conjugated(a)[..., None, :], b)[..., 0, :], out, casting, 1)


def vecdot(
    x1: Any,
    x2: Any,
    /,
    out: Any = None,
    *,
    axis: int = -1,
    dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
    **options: Any,
) -> Any:
    """The dot products of the conjugated vectors of `x1` with those of `x2`, along `axis`."""
    if options:
        if "axes" not in options:
            options["axis"] = axis
        return fallback(np.vecdot, x1, x2, out=out, dtype=dtype, casting=casting, **options)
    a, b = (
        _with_axes_last(x, [normalize_axis_index(axis, x.ndim)])
        for x in _factors("vecdot", (x1, x2), (1, 1), dtype, casting)
    )
    products = _core.matmul(conjugated(a)[..., None, :], b[..., None])
    return _finish(scalar_if_0d(products[..., 0, 0]), out, casting, 0)


def _contract(a: ndarray, b: ndarray, a_axes: Sequence[int], b_axes: Sequence[int]) -> Any:
    """Sums products over pairs of axes. The result has the other axes of `a`, then those of `b`."""
    summed = [a.shape[axis] for axis in a_axes]
    if summed != [b.shape[axis] for axis in b_axes]:
        raise ValueError(
            f"shapes {a.shape} and {b.shape} are not aligned along axes {tuple(a_axes)} and "
            f"{tuple(b_axes)}"
        )
    a, b = _with_axes_last(a, a_axes), _with_axes_last(b, b_axes)
    rows, columns = a.shape[: a.ndim - len(summed)], b.shape[: b.ndim - len(summed)]
    depth = math.prod(summed)
    product = _core.matmul(
        a.reshape(math.prod(rows), depth), b.reshape(math.prod(columns), depth).T
    )
    return product.reshape(rows + columns)


@method(generic)
def dot(a: Any, b: Any, out: Any = None) -> Any:
    """Sums products over the last axis of `a` and the last but one, or only, axis of `b`."""
    a, b = operands(a, b)
    if a.ndim == 0 or b.ndim == 0:
        result = a * b
    elif b.ndim <= 2:
        result = _core.matmul(a, b)
    else:
        result = _contract(a, b, [a.ndim - 1], [b.ndim - 2])
    if isinstance(out, (ndarray, np.ndarray)) and (
        out.dtype != result.dtype or not out.flags.c_contiguous
    ):
        raise ValueError(f"out must be a C-contiguous array of {result.dtype}")
    return deliver(result, out)


def vdot(a: Any, b: Any, /) -> Any:
    """The dot product of the flattened arrays, of which the first is conjugated."""
    a, b = operands(a, b)
    if a.size != b.size:
        raise ValueError(f"vdot needs arrays of one size, not shapes {a.shape} and {b.shape}")
    return _core.matmul(conjugated(a.reshape(-1)), b.reshape(-1))


def inner(a: Any, b: Any, /) -> Any:
    """Sums products over the last axes of both arrays."""
    a, b = operands(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    if b.ndim <= 2:
        return _core.matmul(a, b.T)
    return _contract(a, b, [a.ndim - 1], [b.ndim - 1])


def outer(a: Any, b: Any, out: Any = None) -> Any:
    """The product of every element of `a` with every element of `b`, as a matrix."""
    a, b = operands(a, b)
    return multiply(a.reshape(-1, 1), b.reshape(1, -1), out=out)


def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    """Sums products over a pair of lists of axes, or the last `axes` of `a` and first of `b`."""
    a, b = operands(a, b)
    if type(axes) is not int and np.iterable(axes):
        a_axes, b_axes = axes
    else:
        count = operator.index(axes)
        a_axes, b_axes = range(-count, 0), range(count)
    return _contract(
        a, b, normalize_axis_tuple(a_axes, a.ndim), normalize_axis_tuple(b_axes, b.ndim)
    )


def kron(a: Any, b: Any) -> Any:
    """The Kronecker product: a block for each element of `a`, which is `b` times that element."""
    a, b = operands(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    a, b = with_ndim(a, b.ndim), with_ndim(b, a.ndim)
    blocks = a[(slice(None), None) * a.ndim] * b[(None, slice(None)) * b.ndim]
    return blocks.reshape(list(map(operator.mul, a.shape, b.shape)))


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    """The cross products of three-vectors."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = operands(a, b)
    u, v = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    if u.shape[-1] != 3 or v.shape[-1] != 3:
        return fallback(np.cross, a, b, axisa, axisb, axisc)
    products = roll(u, -1, -1) * roll(v, 1, -1) - roll(u, 1, -1) * roll(v, -1, -1)
    return moveaxis(products, -1, axisc)
