"""Sorts and selects along the last axis of arrays that are not empty.

On the GPU, long rows go to CUB's radix sort, which is built for only a few kinds of key. The rest
go to a merge sort that knows every dtype.
"""

from typing import Any

import numpy as np

from cudarray import _core
from cudarray._core import ndarray, where
from cudarray._joining import stack
from cudarray._small_work import by_numpy, suit_host
from cudarray._ufuncs import isnan, signbit

# The radix sort makes a pass for each byte of a key, and launches each for one row at a time.
RADIX_LENGTH_PER_BYTE = 1 << 19
_INDEX_BITS = 32  # of a 64-bit key that holds a narrower key above its index
_SAMPLE_SIZE = 1 << 13
_SAMPLE_MARGIN = 1 << 8  # over five standard deviations of a place in the sample


def dense(a: ndarray, dtype: Any = None) -> ndarray:
    """`a` in C order, as the kernels need it. They take booleans as numbers."""
    if dtype is not None and dtype != a.dtype:
        a = a.astype(dtype)
    return a.astype(np.uint8 if a.dtype.kind == "b" else a.dtype, "C", copy=False)


def pick(rows: ndarray, columns: Any) -> ndarray:
    """take_along_axis for the last axis, with columns that broadcast and are known to be valid."""
    rows = rows.astype(rows.dtype, "C", copy=False)
    length = rows.shape[-1]
    if rows.ndim > 1:
        numbers = _core.positions(rows.size // length, rows.device)
        columns = numbers.reshape(*rows.shape[:-1], 1) * length + columns
    return _core.gather(rows, _core.asarray(columns))


def _suits_radix(rows: ndarray) -> bool:
    return rows.shape[-1] >= RADIX_LENGTH_PER_BYTE * rows.itemsize and rows.dtype.kind != "c"


def _unsigned(a: ndarray) -> np.dtype[Any]:
    return np.dtype(f"u{a.itemsize}")


def _key_dtype(width: int) -> Any:
    return np.uint32 if width <= 32 else np.uint64


def extremes(a: ndarray) -> list[Any]:
    """The least and the greatest element, with one pass and one wait."""
    return list(stack([a.min(), a.max()]).to_numpy().tolist())


def _float_keys(rows: ndarray) -> ndarray:
    """Unsigned integers of the same width, which order and tie as the elements do."""
    bits, top = rows.view(_unsigned(rows)), 1 << (8 * rows.itemsize - 1)
    return where(isnan(rows), 2 * top - 1, where(bits > top, ~bits, bits | top))


def _integer_keys(rows: ndarray) -> tuple[ndarray, int, int]:
    """The unsigned distances from a lower bound, how many bits those have, and the bound."""
    limits = np.iinfo(rows.dtype)
    least, greatest = extremes(rows) if rows.itemsize >= 4 else (limits.min, limits.max)
    return (rows - least).astype(_unsigned(rows)), max(greatest - least, 1).bit_length(), least


def _radix_sort_integers(rows: ndarray) -> ndarray:
    keys, width, least = _integer_keys(rows)
    distances: ndarray = _core.radix_sort(dense(keys, _key_dtype(width)), 0, width)
    return _core.asarray(distances.astype(rows.dtype) + least)


def _radix_sort_floats(rows: ndarray, nan_may_lead: bool) -> ndarray:
    keys = dense(rows, np.promote_types(rows.dtype, np.float32))
    result: ndarray = _core.radix_sort(keys, 0, 8 * keys.itemsize)
    # CUB puts a NaN first if its sign is set. To look costs a wait, and to prevent it a pass.
    if not nan_may_lead and np.isnan(result[..., 0].to_numpy()).any():
        misplaced = (isnan(result) & signbit(result)).sum(axis=-1, keepdims=True)
        length = rows.shape[-1]
        result = pick(result, (_core.positions(length, rows.device) + misplaced) % length)
    return result.astype(rows.dtype, copy=False)


def _radix_argsort(rows: ndarray) -> ndarray:
    if rows.dtype.kind == "f":
        keys, width = _float_keys(rows), 8 * rows.itemsize
    else:
        keys, width, _ = _integer_keys(rows)
    keys, length = keys.astype(np.uint64), rows.shape[-1]
    places = _core.positions(length, rows.device)
    if width + _INDEX_BITS > 64 or length > 1 << _INDEX_BITS:
        indices = _core.full(rows.shape, places, np.int64, "C", rows.device)
        order: ndarray = _core.radix_sort(dense(keys), 0, width, indices)[1]
        return order
    packed = keys << _INDEX_BITS | places.astype(np.uint64)
    pairs: ndarray = _core.radix_sort(dense(packed), _INDEX_BITS, _INDEX_BITS + width)
    return pairs.astype(np.uint32).astype(np.int64)


def sort_by_keys(keys: ndarray, limit: int, rows: ndarray) -> tuple[ndarray, ndarray]:
    """A vector of keys in [0, limit), and the matrix with a row for each, in their stable order."""
    width = max(limit - 1, 1).bit_length()
    keys = dense(keys, _key_dtype(width))
    if rows.shape[1] > 1 or rows.itemsize > 8:
        keys, order = _core.radix_sort(keys, 0, width, _core.positions(keys.size, keys.device))
        return keys, rows[order]
    words = dense(dense(rows).reshape(-1).view(_unsigned(rows)), np.uint64).view(np.int64)
    keys, words = _core.radix_sort(keys, 0, width, words)
    return keys, words.view(np.uint64).astype(_unsigned(rows), copy=False).view(rows.dtype)[:, None]


def sort_rows(a: ndarray, *, nan_may_lead: bool = False) -> ndarray:
    """With `nan_may_lead`, NaN may end up at either end of a row, which spares a wait."""
    rows = dense(a)
    if suit_host(rows):
        result: ndarray = by_numpy(np.sort, rows)
    elif not _suits_radix(rows):
        result = _core.merge_sort(rows, False)
    elif rows.dtype.kind == "f":
        result = _radix_sort_floats(rows, nan_may_lead)
    else:
        result = _radix_sort_integers(rows)
    return result.astype(a.dtype, copy=False)


def argsort_rows(a: ndarray) -> ndarray:
    rows = dense(a)
    if rows.dtype.kind != "c" and suit_host(rows):
        return _core.argsort_on_host(rows)
    return _radix_argsort(rows) if _suits_radix(rows) else _core.merge_sort(rows, True)


def bracket(a: ndarray, places: list[int]) -> tuple[ndarray, ndarray, ndarray] | None:
    """Masks of the low, the middle and the high elements, with these sorted places in the middle.

    A sample suggests the two bounds. None if they miss, or if to sort everything is as quick.
    """
    if not (places and a.ndim == 1 and a.itemsize == 8 and _suits_radix(a)):
        return None
    if max(places) - min(places) > a.size // 8:
        return None
    step = a.size // _SAMPLE_SIZE | 1
    sample = sort_rows(a[::step])
    first, last = min(places) // step - _SAMPLE_MARGIN, max(places) // step + _SAMPLE_MARGIN
    lower, upper = sample[max(first, 0)], sample[min(last, sample.size - 1)]
    nothing = _core.full(a.shape, False, np.bool, "C", a.device)
    is_low = a < lower if first > 0 else nothing
    is_high = ~((a <= upper) | isnan(upper)) if last < sample.size else nothing
    zones = _core.asarray(is_high.astype(np.int8) - is_low)
    zones.upload()  # or each mask would read `a` again
    below, above = stack([(zones < 0).sum(), (zones > 0).sum()]).to_numpy()
    if below > min(places) or a.size - above <= max(places):
        return None
    return zones < 0, zones == 0, zones > 0
