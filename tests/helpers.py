"""What all tests share: dtypes, samples, layouts, the comparison with NumPy, and subprocesses."""

import contextlib
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import cudarray as ca

ROOT = Path(__file__).parents[1]

SIGNED = [np.int8, np.int16, np.int32, np.int64]
UNSIGNED = [np.uint8, np.uint16, np.uint32, np.uint64]
INTEGERS = SIGNED + UNSIGNED
FLOATS = [np.float16, np.float32, np.float64]
COMPLEXES = [np.complex64, np.complex128]
INEXACT = FLOATS + COMPLEXES
REALS = [np.bool, *INTEGERS, *FLOATS]
DTYPES = REALS + COMPLEXES
# One of each kind, for tests in which every further dtype would only compile more kernels.
KINDS = [np.bool, np.uint8, np.int32, np.float32, np.complex128]


def special_values(dtype):
    """The values at which arithmetic goes wrong: limits, zeros, subnormals, infinities, NaN."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = [0, 1, 2, limits.bits, limits.max - 1, limits.max]
        return np.array(values + ([-1, -2, limits.min] if limits.min else []), dtype)
    if dtype.kind == "c":
        parts = [0.0, -0.0, 1.0, -2.5, np.inf, -np.inf, np.nan]
        return np.array([complex(real, imag) for real in parts for imag in parts], dtype)
    limits = np.finfo(dtype)
    sizes = np.array([0, 0.5, 1, 2.5, limits.smallest_subnormal, limits.max, np.inf], dtype)
    return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])


def sample(shape, dtype=np.float64, seed=0, special=False):
    """Seeded values of modest size. With `special`, up to half of them are special values."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        values = rng.integers(0, 2, shape)
    elif dtype.kind in "iu":
        values = rng.integers(-50 if dtype.kind == "i" else 0, 50, shape)
    else:
        values = rng.uniform(-4, 4, shape)
        if dtype.kind == "c":
            values = values + 1j * rng.uniform(-4, 4, shape)
    result = np.array(values, dtype)
    if special:
        chosen = rng.permutation(special_values(dtype))[: (result.size + 1) // 2]
        result.flat[rng.permutation(result.size)[: chosen.size]] = chosen
    return result


def _strided(xp, a):
    wide = xp.zeros([2 * extent + 1 for extent in a.shape], a.dtype)
    view = wide[(*[slice(1, None, 2)] * a.ndim, ...)]
    view[...] = a
    return view


def _reversed(xp, a):
    backwards = (*[slice(None, None, -1)] * a.ndim, ...)
    return a[backwards].copy()[backwards]


def _offset(xp, a):
    view = xp.zeros(a.size + 1, a.dtype)[1:].reshape(a.shape)
    view[...] = a
    return view


# Each takes (xp, array), and gives the same shape and values in a different place in memory.
LAYOUTS = {
    "c": lambda xp, a: a.copy("C"),
    "fortran": lambda xp, a: a.copy("F"),
    "strided": _strided,
    "reversed": _reversed,
    "offset": _offset,
}


def tolerance(dtype):
    """A relative error that covers a few roundings in `dtype`."""
    return 16 * float(np.finfo(dtype).eps) if np.dtype(dtype).kind in "fc" else 0


def assert_same(actual, expected, *, exact=False, rtol=None, atol=None):
    """Compares a cudarray result, or a nest of them, with NumPy's.

    Floats agree within `tolerance`, relative to each value or to 1. With `exact` they are equal,
    down to the signs of zeros.
    """
    if isinstance(expected, (tuple, list)):
        assert isinstance(actual, tuple if isinstance(expected, tuple) else list), type(actual)
        assert len(actual) == len(expected)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_same(ours, theirs, exact=exact, rtol=rtol, atol=atol)
        return
    if not isinstance(expected, (np.ndarray, np.generic)):
        assert actual == expected or (actual != actual and expected != expected), (actual, expected)
        return
    assert type(actual) is (ca.ndarray if isinstance(expected, np.ndarray) else ca.scalar)
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    assert actual.dtype == expected.dtype.newbyteorder("="), (actual.dtype, expected.dtype)
    values = actual.to_numpy()
    if values.dtype.kind not in "fc":
        np.testing.assert_array_equal(values, expected)
    elif exact:
        for ours, theirs in ((values.real, expected.real), (values.imag, expected.imag)):
            np.testing.assert_array_equal(ours, theirs)
            np.testing.assert_array_equal(
                np.signbit(ours) & (ours == 0), np.signbit(theirs) & (theirs == 0)
            )
    else:
        rtol = tolerance(values.dtype) if rtol is None else rtol
        with np.errstate(all="ignore"):
            np.testing.assert_allclose(values, expected, rtol, rtol if atol is None else atol)


@contextlib.contextmanager
def stats_delta():
    """Yields a dict that, after the block, holds how much each of `ca.stats()` has grown."""
    delta = {}
    before = ca.stats()
    yield delta
    delta.update({key: value - before[key] for key, value in ca.stats().items()})


def _public_type(error):
    return next(kind for kind in type(error).__mro__ if "._" not in kind.__module__)


def check(body, *inputs, layout=None, raises=None, fallbacks=0, **comparison):
    """Runs body(xp, *inputs) with NumPy and with cudarray, and returns cudarray's result.

    Each run gets its own copies of the NumPy arrays among `inputs`, in the given one of LAYOUTS.
    The results must agree as in `assert_same`, and so must the inputs afterwards. If NumPy raises,
    cudarray must raise the same type. `raises` says that NumPy must (a type) or must not (False).
    """

    def arguments(xp):
        place = LAYOUTS[layout] if layout else lambda xp, a: a
        return [place(xp, xp.array(x)) if isinstance(x, np.ndarray) else x for x in inputs]

    theirs, ours = arguments(np), arguments(ca)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            expected = body(np, *theirs)
    except Exception as error:
        # These two come from a slip in the test far more often than from NumPy.
        if not isinstance(error, raises or ()) and (
            raises is not None or isinstance(error, (NameError, AttributeError))
        ):
            raise
        with pytest.raises(_public_type(error)):
            body(ca, *ours)
        return None
    assert not raises, f"NumPy did not raise {raises}"
    with stats_delta() as delta, warnings.catch_warnings():
        warnings.simplefilter("ignore", ca.FallbackWarning)
        warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
        actual = body(ca, *ours)
    assert delta["fallbacks"] == fallbacks, f"{delta['fallbacks']} calls took the fallback"
    assert_same(actual, expected, **comparison)
    for mine, numpys in zip(ours, theirs, strict=True):
        if isinstance(numpys, np.ndarray):
            assert_same(mine, numpys, **comparison)
    return actual


def bodies(*functions):
    """Runs a test once for each function, as its argument `body`, named by its line."""
    names = [f"line{function.__code__.co_firstlineno}" for function in functions]
    return pytest.mark.parametrize("body", functions, ids=names)


def sweep(body, device, *shapes, dtypes=DTYPES, special=False, **comparison):
    """Checks `body` on samples of the given shapes, which NumPy must accept as float64.

    On the CPU device, where nothing is compiled, every dtype and layout follows.
    """

    def run(dtype, **options):
        inputs = [sample(shape, dtype, seed, special) for seed, shape in enumerate(shapes)]
        try:
            check(body, *inputs, **options, **comparison)
        except BaseException as error:
            error.add_note(f"for {np.dtype(dtype)} with {options}")
            raise

    run(np.float64, raises=False)
    if device == "cpu":
        for dtype in dtypes:
            run(dtype)
        for layout in LAYOUTS:
            run(np.float64, layout=layout, raises=False)


def run_module(environment, *arguments):
    command = [sys.executable, "-m", *arguments]
    child = subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    assert child.returncode == 0, child.stderr
    return child.stdout
