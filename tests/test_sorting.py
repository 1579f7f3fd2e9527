"""Sorting and partitioning."""

import numpy as np
import pytest

import cudarray as ca
from cudarray import _rows
from tests.helpers import DTYPES, LAYOUTS, REALS, assert_same, bodies, check, sample, stats_delta

on_gpu = pytest.mark.devices("cuda-all")


def scrambled(shape, dtype):
    """Many ties, special values and, among floats, NaNs of both signs."""
    a = sample(shape, dtype, special=True)
    if a.dtype.kind in "fc":
        a.flat[::3] = np.round(a.flat[::3])
        a.flat[5::41] = -np.nan
    return a


def both_sorts(xp, a, axis=-1):
    return xp.sort(a, axis, stable=True), xp.argsort(a, axis, stable=True)


@pytest.fixture
def radix(monkeypatch):
    monkeypatch.setattr(_rows, "RADIX_LENGTH_PER_BYTE", 100)


@pytest.mark.devices("cpu", "cuda-all")
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(dtype):
    check(both_sorts, scrambled((3, 700), dtype), exact=True)


@on_gpu
@pytest.mark.parametrize(
    ("dtype", "shape"),
    [
        *[(np.float32, (300, length)) for length in (1, 2, 15, 16, 31, 100)],
        *[(np.float32, (3, length)) for length in (1920, 1921, 3840, 3841, 7680, 20_000)],
        (np.float32, 70_001),
        (np.int64, (2, 9000)),
        (np.complex128, (2, 4000)),
    ],
)
def test_lengths_around_a_tile(dtype, shape):
    check(both_sorts, scrambled(shape, dtype), exact=True)


@pytest.mark.devices("cpu")
@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint64, np.float32, np.float64])
@pytest.mark.parametrize("shape", [(9, 1), (3000, 33), (9, 64), (9, 65), (2, 70_001), (9, 70_001)])
def test_argsort_on_the_host(dtype, shape):
    draw, bits = np.random.default_rng(0), 8 * np.dtype(dtype).itemsize
    words = draw.integers(0, 2**bits, shape, f"u{bits // 8}")
    clustered = words >> draw.integers(0, bits, shape, words.dtype)
    for a in (
        words.view(dtype),
        clustered.view(dtype),
        np.ones(shape, dtype),
        scrambled(shape, dtype),
    ):
        assert_same(ca.argsort(ca.asarray(a)), np.argsort(a, stable=True))


@on_gpu
def test_runs_that_do_not_interleave():
    rising = np.arange(20_000, dtype=np.float32)
    check(both_sorts, np.stack([rising, -rising, 0 * rising]), exact=True)


@on_gpu
@pytest.mark.parametrize("dtype", REALS)
def test_radix_sort(radix, dtype):
    check(both_sorts, scrambled((2, 5001), dtype), exact=True)


@on_gpu
@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.uint64])
@pytest.mark.parametrize("span", [0, 1, 256, 2**32 - 1])
def test_radix_sort_of_integers_close_together(radix, dtype, span):
    limits = np.iinfo(dtype)
    for least in limits.min, limits.max - span:
        a = np.random.default_rng(0).integers(least, least + span, 1001, dtype, endpoint=True)
        a[5], a[3] = least, least + span
        check(both_sorts, a, exact=True)


@on_gpu
def test_radix_sort_of_a_view_without_nan(radix):
    check(lambda xp, a: both_sorts(xp, a[1:]), sample(50_000, np.float32), exact=True)


@on_gpu
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["median", "nanmedian", "quantile", "nanquantile"])
def test_quantiles_of_long_rows_with_nan_of_either_sign(radix, name):
    a = sample((4, 1001))
    a[1, 7] = a[3, 9] = np.nan
    a[2, 5] = a[3, 2] = -np.nan
    levels = [[0, 0.3, 1]] if "quantile" in name else []
    check(lambda xp, a: getattr(xp, name)(a, *levels, axis=1), a, raises=False)


@on_gpu
@pytest.mark.parametrize("dtype", [np.int8, np.float16])
def test_a_long_row(dtype):
    length = _rows.RADIX_LENGTH_PER_BYTE * np.dtype(dtype).itemsize + 1
    check(both_sorts, scrambled(length, dtype), exact=True)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", [0, 1, -1, None])
def test_axes_and_layouts(layout, axis):
    a = scrambled((4, 5, 6), np.float32)
    results = check(both_sorts, a, axis, layout=layout, exact=True)
    for ours, theirs in zip(results, both_sorts(np, LAYOUTS[layout](np, a), axis), strict=True):
        assert ours.strides == theirs.strides


def test_argsort_is_stable_unless_told_otherwise():
    a = sample(3000, np.int32)
    assert_same(ca.argsort(ca.asarray(a)), np.argsort(a, kind="stable"))


@pytest.mark.parametrize("dtype", [np.bool, np.uint8, np.int32, np.float32])
def test_descending_keeps_ties_in_order_and_nan_last(dtype):
    a = scrambled(200, dtype)
    order = np.argsort(-a.astype(np.float64), kind="stable")
    assert_same(ca.argsort(ca.asarray(a), descending=True), order)
    assert_same(ca.sort(ca.asarray(a), descending=True, stable=True), a[order], exact=True)


@on_gpu
def test_any_nonzero_byte_is_true():
    flags = ca.asarray([2, 0, 1, 255, 0, 7], np.uint8).view(bool)
    assert ca.argsort(flags).tolist() == [1, 4, 0, 2, 3, 5]


def sorts_a_view_in_place(xp, a):
    earlier = a + 0
    a[1:, ::2].sort(axis=0)
    return earlier


@bodies(
    sorts_a_view_in_place,
    lambda xp, a: a.sort(),
    lambda xp, a: a.argsort(axis=0, kind="stable"),
    lambda xp, a: np.sort(a * 2, kind="heapsort"),
    lambda xp, a: xp.sort(xp.broadcast_to(a[0], (3, 7)), axis=0),
    lambda xp, a: xp.sort([[3, 1], [1, 0]]),
    lambda xp, a: both_sorts(xp, a[:0]),
    lambda xp, a: both_sorts(xp, a[:, :0]),
    lambda xp, a: xp.argsort(a[0, 0]),
    lambda xp, a: xp.sort_complex(a),
    lambda xp, a: xp.lexsort((a[0], a[1] > 0, a[2] > 0)),
    lambda xp, a: xp.lexsort(a.round()),
    lambda xp, a: xp.lexsort([a, a > 0], axis=0),
    lambda xp, a: xp.lexsort(([2, 1, 2], [0, 0, -1])),
    lambda xp, a: xp.lexsort(a[0]),
)
def test_calls(body):
    check(body, sample((5, 7), np.float32), raises=False, exact=True)


def check_partition(a, kth, axis):
    ours = ca.asarray(a)
    by_index = np.take_along_axis(
        a if axis is not None else a.ravel(), ca.argpartition(ours, kth, axis).to_numpy(), axis or 0
    )
    expected = np.sort(a, axis)
    for result in (ca.partition(ours, kth, axis).to_numpy(), by_index):
        for k in np.ravel(kth):
            for part in (np.s_[:k], np.s_[k:], [k]):
                pieces = (np.moveaxis(x, axis or 0, 0)[part] for x in (result, expected))
                np.testing.assert_array_equal(*(np.sort(piece, 0) for piece in pieces))


@pytest.mark.parametrize(("kth", "axis"), [(3, -1), (-1, 0), ([1, 4], 1), (20, None)])
def test_partition(kth, axis):
    check_partition(sample((6, 9), np.float32, special=True), kth, axis)


@on_gpu
@pytest.mark.parametrize("kth", [5, 10_000, [7000, 7100], -1, [0, -1]])
def test_partition_around_a_sample(radix, kth):
    a = np.random.default_rng(0).random(20_001)
    misleading = np.where(np.arange(a.size) % 3, a, -a)
    for values in scrambled(a.size, np.float64), np.where(a < 0.6, np.nan, a), misleading:
        check_partition(values, kth, -1)
    check_partition((a * 3).astype(np.int64), kth, None)


def test_partition_in_place():
    a = ca.asarray([5.0, 1.0, 4.0, 2.0, 3.0])
    assert a.partition(2) is None
    assert (set(a[:2].tolist()), a[2], set(a[3:].tolist())) == ({1, 2}, 3, {4, 5})


@bodies(
    lambda xp, a: xp.sort(a, 2),
    lambda xp, a: xp.sort(a[0, 0]),
    lambda xp, a: xp.sort(a, 1.0),
    lambda xp, a: xp.sort(a, kind="bubble"),
    lambda xp, a: xp.sort(a, kind="stable", stable=True),
    lambda xp, a: xp.argsort(a, order="name"),
    lambda xp, a: a.sort(axis=None),
    lambda xp, a: xp.broadcast_to(a, (2, 5, 7)).sort(),
    lambda xp, a: xp.partition(a, 7),
    lambda xp, a: xp.partition(a, [0, -8]),
    lambda xp, a: xp.partition(a, 1.5),
    lambda xp, a: xp.argpartition(a, [[1]]),
    lambda xp, a: xp.argpartition(a, 1, kind="quicksort"),
    lambda xp, a: xp.lexsort(()),
    lambda xp, a: xp.lexsort((a[0], a[:, 0])),
    lambda xp, a: xp.lexsort(a, axis=1),
)
def test_bad_input(body):
    check(body, sample((5, 7), np.float32), raises=Exception)


@pytest.mark.devices("cuda")
def test_small_arrays_are_sorted_where_they_are():
    a = ca.asarray(sample(100))
    with stats_delta() as delta:
        ca.sort(a).to_numpy()
    assert (delta["bytes_to_device"], delta["bytes_to_host"]) == (0, 0)
    a.release("host")
    with stats_delta() as delta:
        ca.sort(a)
    assert (delta["kernels"], delta["bytes_to_host"]) == (1, 0)


@pytest.mark.real_gpu
@pytest.mark.devices("cuda")
def test_millions():
    a = np.random.default_rng(0).standard_normal(4_200_001)
    check_partition(a, 1_000_000, -1)
    check(both_sorts, (a * 1000).astype(np.int64), exact=True)
