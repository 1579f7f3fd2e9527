"""`ufunc.at` and `ufunc.reduceat`, which fold runs of elements whose lengths depend on indices.

On the GPU the runs are laid end to end and folded there, so the order of the operations is fixed.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudarray import _core
from cudarray._advanced import Selection, element_strides, from_start, lone_array, spread
from cudarray._core import as_strided, asarray, moveaxis, ndarray, positions, ufunc
from cudarray._fallback import fallback, host_copy, map_nested
from cudarray._rows import sort_by_keys
from cudarray._scans import cumsum, one_axis, running_dtype
from cudarray._shapes import ravel
from cudarray._small_work import by_numpy, suit_host
from cudarray._taking import integers
from cudarray._tools import deliver, device_of, method
from cudarray._ufuncs import add, maximum, subtract

_WRAPPING = ("add", "subtract", "multiply", "bitwise_and", "bitwise_or", "bitwise_xor")


def _locate(a: ndarray, indices: Any) -> tuple[ndarray, ndarray, tuple[int, ...]]:
    """A dense matrix over the memory of `a`, the checked rows that are picked, and their shape."""
    index, axis = lone_array(a, indices)
    has_rows = a.ndim and a.size and a._is_contiguous("C")
    if has_rows and index is not None and axis == 0 and index.dtype.kind != "b":
        keys = from_start(index, len(a), 0).reshape(-1)
        return a.reshape(len(a), -1), keys, index.shape + a.shape[1:]
    selection = Selection(a, indices)
    view = selection.view
    if 0 in selection.shape:
        return view, selection.starts, selection.shape
    reaches = [(n - 1) * step for n, step in zip(view.shape, element_strides(view), strict=True)]
    before = -sum(min(reach, 0) for reach in reaches)
    memory = as_strided(view, sum(map(abs, reaches)) + 1, a.itemsize, -before * a.itemsize)
    return memory[:, None], ravel(selection.offsets() + before), selection.shape


def _offsets(keys: ndarray, width: int) -> Any:
    """The offset of every element of the rows that `keys` pick."""
    return keys if width == 1 else ravel(keys[:, None] * width + positions(width, keys.device))


def _folds_before_cast(function: ufunc, working: np.dtype[Any], stored: np.dtype[Any]) -> bool:
    """Whether casting once at the end is as good as casting after each step."""
    if working == stored or working.kind == stored.kind in "fc":
        return True
    return working.kind in "iu" and stored.kind in "iu" and function.__name__ in _WRAPPING


def _update_by_folding(
    function: ufunc, table: ndarray, keys: ndarray, rows: ndarray, dtype: Any
) -> bool:
    """Applies each key's rows all at once, if the ufunc allows that."""
    if function is subtract:
        function, rows = add, -rows
    keys, rows = sort_by_keys(keys, len(table), rows)
    return _core.fold_runs(function, rows, keys, dtype, table, True)


def _update_in_rounds(function: ufunc, a: ndarray, offsets: ndarray, *operands: ndarray) -> None:
    """Each round applies the ufunc once at every offset that is still due."""
    order = offsets.argsort(kind="stable")
    offsets, places = offsets[order], positions(order.size, a.device)
    is_first = offsets != _core.roll(offsets, 1, 0)
    depths = places - _core.scan(maximum, _core.where(is_first, places, 0), 0, None)
    in_order = [operand[order] for operand in operands]
    for depth in range(depths.max() + 1):
        is_due = depths == depth
        due = offsets[is_due]
        result = function(_core.gather(a, due), *[operand[is_due] for operand in in_order])
        _core.scatter(a, due, result.astype(a.dtype, copy=False)[:, None], 0, "distinct")


def _update_by_numpy(function: ufunc, a: ndarray, *operands: ndarray) -> None:
    """NumPy gets vectors only: it is fastest on those, and misreads some broadcast operands."""
    if a.device == "cpu":
        by_numpy(function._numpy.at, a, *operands)
        return
    copy = a.to_numpy()
    with np.errstate(all="ignore"):
        function._numpy.at(copy, *[operand.to_numpy() for operand in operands])
    a[...] = copy


@method(ufunc)
def at(self: ufunc, a: Any, indices: Any, b: Any = None, /) -> None:
    """Applies the ufunc in place to `a[indices]`, as often as each index occurs."""
    if (b is None) != (self.nin == 1):
        raise ValueError(f"{self.__name__}.at takes {'a' if b is None else 'no'} second operand")
    operand = () if b is None else (b,)
    if type(a) is not ndarray:
        self._numpy.at(a, *map_nested(host_copy, (indices, *operand)))
        return
    if not a._writeable:
        raise ValueError("the array that at would change is read-only")
    table, keys, shape = _locate(a, indices)
    arrays = [asarray(value, None, a.device) for value in operand]
    given = (a.dtype, *[array.dtype for array in arrays], None)
    *inputs, dtype = self._numpy.resolve_dtypes(given, casting="unsafe")
    if arrays and arrays[0].ndim > len(shape):
        raise ValueError(f"cannot broadcast shape {arrays[0].shape} to {shape}")
    adds_integers = self in (add, subtract) and dtype.kind in "iu" and a.dtype.kind in "iu"
    is_atomic = adds_integers and a.itemsize >= 4  # exact in any order
    wanted = a.dtype if is_atomic else inputs[-1]
    values = [spread(array.astype(wanted, copy=False), shape) for array in arrays]
    if 0 in shape:
        return
    width = table.shape[1]
    if is_atomic:
        terms = (values[0] if self is add else -values[0]).reshape(-1, width)
        _core.scatter(table, ravel(keys), terms, None, "add")
        return
    vector, values = table.reshape(-1), [value.reshape(-1) for value in values]
    if suit_host(table, keys, *values):
        _update_by_numpy(self, vector, _offsets(keys, width), *values)
        return
    may_fold = values and _folds_before_cast(self, dtype, a.dtype)
    if may_fold and _update_by_folding(self, table, keys, values[0].reshape(-1, width), dtype):
        return
    _update_in_rounds(self, vector, _offsets(keys, width), *values)


def _label_runs(heads: Any, count: int) -> Any:
    """For each of `count` rows, the number of its run. The `heads` rise from 0."""
    marks = _core.full(count, 0, np.uint8, "C", heads.device)
    _core.scatter(marks, heads, (heads > 0).astype(np.uint8)[:, None], 0, "distinct")
    return cumsum(marks, dtype=np.uint32 if heads.size < 2**32 else np.uint64)


def _lay_out_runs(a: ndarray, starts: Any) -> tuple[ndarray, Any]:
    """The runs of rows end to end, and the label of each row.

    A run goes up to the next start if that is later, and is one row otherwise.
    """
    is_last = positions(starts.size, a.device) == starts.size - 1
    lengths = _core.where(is_last, len(a), _core.roll(starts, -1, 0)) - starts
    is_bad = (starts < 0) | (starts >= len(a))
    if not (is_bad | (lengths <= 0)).any():  # they lie that way already
        first = int(starts[0])
        return a[first:], _label_runs(starts - first, len(a) - first)
    if is_bad.any():
        raise IndexError(f"index {starts[is_bad][0]} is out of bounds for size {len(a)}")
    lengths = maximum(lengths, 1)
    ends = cumsum(lengths)
    heads = ends - lengths
    labels = _label_runs(heads, int(ends[-1]))
    return a[positions(labels.size, a.device) + (starts - heads)[labels]], labels


def _fold_runs(function: ufunc, a: ndarray, starts: ndarray, dtype: np.dtype[Any]) -> Any:
    totals = _core.empty((starts.size, *a.shape[1:]), dtype, "C", a.device)
    if starts.size == 0:
        return totals
    rows, labels = _lay_out_runs(a, starts)
    if totals.size == 0:
        return totals
    rows = rows.astype(a.dtype, "C", copy=False).reshape(labels.size, -1)
    is_done = _core.fold_runs(function, rows, labels, dtype, totals.reshape(starts.size, -1), False)
    return totals if is_done else NotImplemented


@method(ufunc)
def reduceat(
    self: ufunc,
    array: Any,
    indices: Any,
    axis: Any = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Any:
    """Reduces the slices along `axis` that run from each index to the next."""
    a = asarray(array, None, device_of(array, indices))
    if type(out) is tuple:
        (out,) = out
    axis, dtype = one_axis("reduceat", a, axis), running_dtype(self, a, dtype, out)
    starts = integers(indices, a.device).astype(np.int64, copy=False)
    if starts.ndim != 1:
        raise ValueError(f"indices must have one axis, not shape {starts.shape}")
    if suit_host(a, starts):
        return deliver(by_numpy(self._numpy.reduceat, a, starts, axis, dtype), out, "unsafe")
    totals = _fold_runs(self, moveaxis(a, axis, 0), starts, dtype)
    if totals is NotImplemented:
        return fallback(self._numpy.reduceat, a, starts, axis, dtype, out=out)
    return deliver(moveaxis(totals, 0, axis), out, "unsafe")
