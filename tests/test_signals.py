"""Windows, polynomials, and other functions of sampled signals."""

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import KINDS, bodies, check, sample, sweep


@pytest.mark.parametrize("name", ["bartlett", "blackman", "hamming", "hanning"])
def test_windows(name):
    for count in (-1, 0, 1, 2, 7, 64, np.uint8(9), 5.0):
        check(lambda xp, count: getattr(xp, name)(count), count, raises=False)


def test_kaiser():
    for count, beta in ((0, 1), (1, 5), (2, 0), (12, 14), (51, 30.5)):
        check(lambda xp, *given: xp.kaiser(*given), count, beta, rtol=1e-13, raises=False)


def test_i0():
    x = np.concatenate([np.linspace(-40, 40, 801), [1e-300, 300, 700, np.nan]])
    check(lambda xp, x: xp.i0(x), x, rtol=1e-14)
    for dtype in KINDS[1:]:
        check(lambda xp, x: xp.i0(x), sample(5, dtype))


@bodies(
    lambda xp, a: xp.vander(a),
    lambda xp, a: xp.vander(a, 3, increasing=True),
    lambda xp, a: (xp.vander(a, 0), xp.vander(a, 1), xp.vander(a[:0], 2)),
    lambda xp, a: xp.piecewise(a, [a.real < 0, a.real > 1], [lambda x: x * x, 1]),
    lambda xp, a: xp.piecewise(a, [a.real < 2, a.real > 1], [0, lambda x: x * x, 1]),
    lambda xp, a: xp.piecewise(a, a.real < 0, [1, lambda x, k: x * k], k=a[0]),
    lambda xp, a: xp.piecewise(a[0], [True, False], [1, 0]),
    lambda xp, a: (xp.real_if_close(a), xp.real_if_close(a + 1e-15j), xp.real_if_close(a, 0.5)),
    lambda xp, a: xp.asarray_chkfinite(a),
)
def test_functions_of_a_vector(body, device):
    sweep(body, device, 6)


@bodies(
    lambda xp, a: xp.unwrap(a * 3.0),
    lambda xp, a: xp.unwrap(a, 3, 0, period=2),
    lambda xp, a: xp.unwrap(a, period=7),
    lambda xp, a: xp.unwrap(xp.rint(a), period=4),
    lambda xp, a: xp.unwrap(a[:, :1]),
)
def test_unwrap(body, device):
    sweep(body, device, (4, 9), dtypes=[np.int8, np.int64, np.float32])


@bodies(
    lambda xp, a: xp.pad(a, 2, "linear_ramp"),
    lambda xp, a: xp.pad(a, [(0, 3), (1, 2)], "linear_ramp", end_values=(5, 1)),
    lambda xp, a: xp.pad(a, (1, 2), "maximum"),
    lambda xp, a: xp.pad(a, 1, "minimum", stat_length=[(1, 2), (3, 9)]),
    lambda xp, a: xp.pad(a, 2, "mean", stat_length=2),
    lambda xp, a: xp.pad(a, (0, 1), "median"),
)
def test_computed_margins(body, device):
    sweep(body, device, (4, 5), dtypes=[np.uint8, np.int32, np.float32])


@bodies(
    lambda xp, x, y: xp.polyfit(x, y[:, 0], 3),
    lambda xp, x, y: xp.polyfit(x, y, 2, w=abs(x)),
    lambda xp, x, y: xp.polyfit(xp.arange(30), y, 0),
)
def test_polyfit(body):
    check(body, sample(30), sample((30, 2), seed=1), rtol=1e-10, raises=False)


def test_polyfit_warns_of_too_few_points():
    with pytest.warns(np.exceptions.RankWarning):
        ca.polyfit([1, 2], [3, 4], 3)


@bodies(
    lambda xp, a: xp.vander(a),
    lambda xp, a: xp.vander(a[0], -1),
    lambda xp, a: xp.piecewise(a, [a > 0], [1, 2, 3]),
    lambda xp, a: xp.unwrap(a, axis=2),
    lambda xp, a: xp.asarray_chkfinite(a / 0),
    lambda xp, a: xp.pad(a, 1, "mean", stat_length=-1),
    lambda xp, a: xp.pad(a, 1, "maximum", stat_length=0),
    lambda xp, a: xp.pad(a, 1, "mean", end_values=1),
    lambda xp, a: xp.polyfit(a, a, 1),
    lambda xp, a: xp.polyfit(a[0], a[0], -1),
    lambda xp, a: xp.polyfit(a[0], a[0], 1, w=a[:, 0]),
)
@pytest.mark.filterwarnings("ignore::cudarray.FallbackWarning")
def test_bad_input(body):
    check(body, sample((2, 3)), raises=(TypeError, ValueError))


@pytest.mark.parametrize("dtype", [np.bool, np.int8, np.float32, np.complex128])
@pytest.mark.parametrize("columns", [0, 1, 2, 9, 10, None])
def test_vander(dtype, columns):
    def both_ways(xp, x):
        return xp.vander(x, columns), xp.vander(x, columns, increasing=True), xp.vander(x[:0], 3)

    check(both_ways, sample(6, dtype), raises=False)
