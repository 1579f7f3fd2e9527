"""sum, prod, min, max, mean, any, all, argmin and argmax."""

import itertools

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import DTYPES, INEXACT, LAYOUTS, check, sample

NAMES = ["sum", "prod", "min", "max", "mean", "any", "all", "argmin", "argmax"]

# Whole, rows, columns, middle axes, tall and narrow, short and wide, on both sides of each switch.
SHAPES = [
    ((100_003,), None),
    ((3, 40_001), 1),
    ((3, 40_001), 0),
    ((40_001, 3), 0),
    ((40_001, 3), 1),
    ((70_001, 5), 1),
    ((9000, 17), 1),
    ((9000, 17), 0),
    ((301, 517), 0),
    ((301, 517), 1),
    ((40, 4096), 1),
    ((131, 4099), 0),
    ((19, 16_383), 0),
    ((17, 70_000), 0),
    ((7, 300, 11), 1),
    ((30, 7, 110), (0, 2)),
    ((5, 6, 7, 8), (1, 3)),
    ((300_001,), None),
    ((517, 1000), 0),
    ((517, 1000), 1),
    ((31, 10_000), 1),
]


def reduce_all(xp, a, names, **keywords):
    """Siblings are evaluated together, and so in one kernel."""
    results = [getattr(xp, name)(a, **keywords) for name in names]
    ca.synchronize()
    return results


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("axis", [None, 0])
def test_dtypes(dtype, axis):
    a = sample((20, 3), dtype)
    if dtype in INEXACT:
        a = (a / 8 + 1).astype(dtype)
    check(lambda xp, a: reduce_all(xp, a, NAMES, axis=axis), a, raises=False)


@pytest.mark.parametrize(("shape", "axis"), SHAPES, ids=str)
def test_shapes(shape, axis):
    names = ["sum", "min", "var"] + ([] if isinstance(axis, tuple) else ["argmax"])
    check(lambda xp, a: reduce_all(xp, a, names, axis=axis), sample(shape, np.int32), rtol=1e-11)
    check(lambda xp, a: a.max(axis=axis, keepdims=True), sample(shape, np.float32), exact=True)


@pytest.mark.parametrize(("shape", "axis"), SHAPES, ids=str)
def test_reduce_then_broadcast(shape, axis):
    def body(xp, a):
        shifted = a - a.max(axis=axis, keepdims=True)
        return shifted * shifted.sum(axis=axis, keepdims=True)

    check(body, sample(shape, np.int64))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_layouts(layout, axis):
    a = sample((9, 20, 33), np.int8)
    check(lambda xp, a: reduce_all(xp, a, ["sum", "argmin"], axis=axis), a, layout=layout)


@pytest.mark.parametrize("name", NAMES)
def test_few_or_no_elements(name):
    shapes = [(), (0,), (1,), (0, 3), (3, 0), (1, 1), (3, 1)]
    for shape, axis in itertools.product(shapes, [None, 0, -1, 2, ()]):
        if name != "mean" or shape:
            check(lambda xp, a, axis=axis: getattr(xp, name)(a, axis), sample(shape))


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("size", [4, 5000])
def test_nan_survives_and_wins(dtype, size):
    a = np.ones((3, size), dtype)
    a[0, [1, -1]] = np.nan
    a[1, [2, -1]] = np.inf
    check(lambda xp, a: reduce_all(xp, a, ["max", "min", "argmax", "argmin", "any"], axis=1), a)


def test_the_first_of_equals_wins():
    a = np.zeros((300, 300), np.float32, order="F")
    a[[7, 7, 200], [9, 250, 3]] = 1
    a[5, 5] = -0.0
    check(lambda xp, a: (a.argmax(), a.argmin(), a.argmax(0), a.argmax(1), a[::-1].argmax()), a)


@pytest.mark.parametrize(("shape", "axis"), [((2_000_000,), 0), ((700_000, 3), 0)])
def test_float32_sums_keep_their_digits(shape, axis):
    host = np.random.default_rng(0).random(shape, np.float32) + 100
    total = ca.asarray(host).sum(axis).to_numpy()
    np.testing.assert_allclose(total, host.sum(axis, np.float64), rtol=3e-7)


def test_variance_is_stable_far_from_zero():
    host = sample(50_000) + 1e9
    assert float(ca.asarray(host).var()) == pytest.approx((host - 1e9).var(), rel=1e-7)


def test_sums_repeat_to_the_bit():
    a = ca.asarray(sample(300_001, np.float32))
    assert len({float((a * 1).sum()) for _ in range(5)}) == 1


def test_integer_sums_wrap_and_widen():
    a = np.full(1000, 2**62, np.int64)
    check(lambda xp, a: (a.sum(), a.mean(), a.astype(np.uint8).sum(), a.sum(dtype=np.int8)), a + 99)


def test_keywords():
    a, out = sample((4, 5)), np.zeros(5, np.float32)
    check(lambda xp, a, out: a.sum(0, None, out), a, out, raises=False)
    check(lambda xp, a, out: xp.max(a, axis=0, out=out), a, out, raises=False)
    check(
        lambda xp, a: (a.sum(initial=5), a.max(1, initial=3), a[:0].min(initial=2)), a, raises=False
    )
    check(lambda xp, a: (a.sum(where=a > 0), a.mean(1, where=a[0] > -3), a.all(where=a > 9)), a)
    check(lambda xp, a: a.min(0, where=a > 0, initial=9), a, raises=False)
    check(lambda xp, a: (a.mean(dtype=np.float32), a.prod(dtype=np.complex128)), a, raises=False)
    check(lambda xp, a: a.min(where=a > 0), a, raises=ValueError)
    check(lambda xp, a: a.sum(where=a[:, :2] > 0), a, raises=ValueError)
    check(lambda xp, a, out: a.sum(1, out=out), a, out, raises=ValueError)
    check(lambda xp, a: a.sum((0, 0)), a, raises=ValueError)
    check(lambda xp, a: a.sum(1.0), a, raises=TypeError)
    check(lambda xp, a: a.argmax((0,)), a, raises=TypeError)
    check(lambda xp, a: a.sum(colour=1), a, raises=TypeError)


def test_lists_and_numbers():
    check(lambda xp: (xp.sum([[1, 2], [3, 4]], axis=0), xp.max(3), xp.mean([True, False])))
