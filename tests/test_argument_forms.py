"""An argument may take any of the forms that NumPy accepts."""

import operator

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import assert_same, bodies, check, sample


@bodies(
    lambda xp, a, n: [xp.fft.fftfreq(n.max()), xp.fft.rfftfreq(n.sum(), 0.5)],
    lambda xp, a, n: xp.repeat(a, xp.ceil(n.mean())),
    lambda xp, a, n: xp.tensordot(a, a, xp.array(2)),
    lambda xp, a, n: xp.put(n.max(), 0, 5),
    lambda xp, a, n: [xp.average(a, [0, 1]), xp.average(a, range(1), a[:, 0], True)],
    lambda xp, a, n: [
        xp.unravel_index(n, (2, 2), "f"),
        xp.ravel_multi_index((1, 0), (2, 3), order="c"),
    ],
    lambda xp, a, n: a.cumsum(dtype=">f8"),
    lambda xp, a, n: [xp.trim_zeros([0, 1, 0, 2, 0]), xp.trim_zeros((0, 1, 0), "b")],
    lambda xp, a, n: xp.fromfunction(lambda i, j: i - j, (2, 3), like=a),
    lambda xp, a, n: xp.add.accumulate(array=a),
    lambda xp, a, n: [xp.add.reduceat(array=a, indices=[0, 2]), np.add.reduceat(a, indices=[1])],
    lambda xp, a, n: np.add.reduce(array=a, axis=1),
)
def test_other_forms(body):
    check(body, sample((3, 4)), np.array([1, 3, 1]), raises=False)


@pytest.mark.parametrize("n", [3.0, np.float32(3), 2.5])
def test_triangles_of_a_size_that_is_a_float(n):
    assert_same([ca.tri(n), ca.tri(2, n)], [np.tri(3), np.tri(2, 3)])
    assert_same(ca.triu_indices(n, 1), np.triu_indices(3, 1))
    assert_same(ca.diag_indices(n), np.diag_indices(3))


@bodies(
    lambda xp, f, u: xp.full_like(f, 2 + 0j),
    lambda xp, f, u: xp.pad(u, 1, constant_values=-1),
    lambda xp, f, u: [xp.var(f, mean=f.mean(dtype=float)), xp.std(f, mean=0.5)],
    lambda xp, f, u: xp.nanvar(f, mean=f.mean(dtype=float)),
    lambda xp, f, u: [xp.full_like(u, np.nan).dtype, xp.full(2, np.inf, int).dtype],
)
def test_single_numbers_beside_narrow_dtypes(body):
    check(body, sample(5, np.float32), sample(5, np.uint8), raises=False)


def test_a_seed_may_hold_our_scalars():
    three = ca.arange(4).max()
    for seed, plain in ((three, 3), (np.array(3), 3), ([7, three], [7, 3])):
        draws = [ca.random.default_rng(each).random(4).tolist() for each in (seed, plain)]
        assert draws[0] == draws[1]


@pytest.mark.filterwarnings("ignore::cudarray.FallbackWarning")
@bodies(
    lambda xp, a, series: xp.maximum(series, a),
    lambda xp, a, series: np.hypot(a.max(), series),
    lambda xp, a, series: np.bitwise_and(a, series),
    lambda xp, a, series: np.add.at(a, series, 1),
    lambda xp, a, series: xp.minimum(a, series, out=a),
)
def test_a_ufunc_of_ours_and_a_series(body):
    series = pytest.importorskip("pandas").Series([2, 0, 2], list("xyz"))
    theirs, ours = np.array([3, 5, 6]), ca.array([3, 5, 6])
    assert repr(body(ca, ours, series)) == repr(body(np, theirs, series))
    assert_same(ours, theirs)


@pytest.mark.filterwarnings("ignore::cudarray.FallbackWarning")
@pytest.mark.parametrize("update", [operator.iadd, operator.ipow, operator.iand])
@pytest.mark.parametrize(
    ("module", "kind"), [("pandas", "Series"), ("xarray", "DataArray"), ("numpy.ma", "array")]
)
def test_an_update_by_another_librarys_array_is_in_place(module, kind, update):
    other = getattr(pytest.importorskip(module), kind)([2, 1, 3])
    theirs, ours = np.arange(5), ca.arange(5)
    results = [np.asarray(update(a[1:4], other)).tolist() for a in (ours, theirs)]
    assert results[0] == results[1]
    assert_same(ours, theirs)
