"""cudarray.linalg. Factors that are not unique are checked by what defines them."""

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import LAYOUTS, assert_same, check, sample, stats_delta

CLOSE = {"rtol": 1e-9}
STACKS = [(), (2, 3)]  # single and batched routines
LinAlgError = np.linalg.LinAlgError

both_kinds = pytest.mark.parametrize("dtype", [float, complex])
stacks = pytest.mark.parametrize("stack", STACKS, ids=str)
rectangles = pytest.mark.parametrize("shape", [(5, 3), (3, 5), (4, 4)], ids=str)


def call(name, *args, **options):
    def body(xp, *arrays):
        result = getattr(xp.linalg, name)(*arrays, *args, **options)
        if name == "eig" and type(result[0]) is np.ndarray:  # before 2.5, NumPy's may be real
            return result._make(part + 0j for part in result)
        return result

    return body


def adjoint(a):
    return a.conj().mT


def assert_close(actual, expected, tolerance=1e-11):
    np.testing.assert_allclose(actual, np.broadcast_to(expected, actual.shape), 0, tolerance)


def assert_orthonormal(columns):
    assert_close(adjoint(columns) @ columns, np.eye(columns.shape[-1]))


def factors(name, a, **options):
    """Our factors of `a` as NumPy arrays, which have the names, shapes and dtypes of NumPy's."""
    given = ca.array(a)
    ours, theirs = call(name, **options)(np, given), call(name, **options)(np, a)
    assert ours._fields == theirs._fields
    assert [(x.shape, x.dtype) for x in ours] == [(x.shape, x.dtype) for x in theirs]
    assert_same(given, a, exact=True)
    return [x.to_numpy() for x in ours]


@both_kinds
@stacks
@pytest.mark.parametrize("name", ["inv", "det", "slogdet", "svdvals", "pinv", "cond"])
def test_functions_of_square_matrices(name, stack, dtype):
    check(call(name), sample((*stack, 4, 4), dtype), raises=False, **CLOSE)


@pytest.mark.parametrize("dtype", [np.float32, complex])
@pytest.mark.parametrize("order", [1, 2, 5, 8, 16, 17])
def test_inverses_on_either_side_of_what_one_warp_holds(order, dtype):
    a = sample((70, order, order), dtype)
    a[::2, 0, 0] *= order == 1  # these need an exchange of rows
    check(call("inv"), a, raises=False, **CLOSE if dtype is complex else {})
    a[-1, :, -1] = 0
    check(call("inv"), a, raises=LinAlgError)


def test_ill_conditioned_systems_leave_small_residuals():
    index = np.arange(12)
    a = 1 / (index[:, None] + index + np.linspace(1, 2, 40)[:, None, None])
    b = a @ sample((40, 12, 1))
    assert_close(a @ ca.linalg.solve(a, b).to_numpy(), b, 1e-12)


@pytest.mark.devices("cuda-all")
def test_tiny_systems_take_one_kernel():
    a, b = ca.asarray(sample((70, 4, 4))), ca.asarray(sample((70, 4, 3)))
    with stats_delta() as delta:
        results = ca.linalg.inv(a), ca.linalg.solve(a, b)
        ca.synchronize()
    assert delta["kernels"] == len(results)


@pytest.mark.parametrize("name", ["inv", "slogdet", "eigvalsh", "svdvals"])
def test_a_few_larger_matrices(name):
    check(call(name), sample((2, 70, 70)), raises=False, **CLOSE)


@pytest.mark.real_gpu
@pytest.mark.parametrize("name", ["inv", "det", "eigvalsh", "svdvals"])
def test_stacks_too_long_for_one_call(name):
    order = 17 if name == "inv" else 3
    a = sample((40000, order, order)) + 13 * order * np.eye(order)
    check(call(name), a, raises=False, **CLOSE)


@pytest.mark.parametrize("dtype", [np.bool, np.int8, np.float16, np.float32, np.complex64])
def test_dtypes(dtype):
    a = np.triu(np.ones((4, 4))).astype(dtype)
    for name in ("inv", "slogdet", "eigvalsh"):
        check(call(name), a)
    check(call("solve"), a, sample(4, np.float32), **CLOSE if a.dtype.kind in "bi" else {})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    check(call("solve"), sample((4, 4)), sample((4, 2), seed=1), layout=layout, **CLOSE)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((4, 4), (4,)),
        ((3, 4, 4), (4,)),
        ((4, 4), (3, 4, 2)),
        ((1, 1, 4, 4), (3, 4, 2)),
        ((2, 1, 4, 4), (3, 4, 2)),
        ((2, 4, 4), (4, 19)),
        ((4, 4), (4, 0)),
        ((4, 4), (3,)),
        ((4, 4), ()),
        ((2, 4, 4), (3, 4, 1)),
        ((4, 3), (4,)),
    ],
)
@pytest.mark.parametrize("order", [4, 17])
def test_solve(left, right, order):
    left, right = (
        [order if extent == 4 else extent for extent in shape] for shape in (left, right)
    )
    check(call("solve"), sample(left), sample(right, complex, seed=1), **CLOSE)


@stacks
def test_singular_matrices(stack):
    a = sample((*stack, 4, 4))
    a[(*[-1] * len(stack), slice(None), 1)] = 0
    check(call("inv"), a, raises=LinAlgError)
    check(call("cholesky"), a @ a.mT - np.eye(4), raises=LinAlgError)
    for body in (call("det"), call("slogdet"), call("cond", 1), call("matrix_rank"), call("pinv")):
        check(body, a, raises=False, **CLOSE)


@pytest.mark.parametrize("name", ["inv", "det", "cholesky", "eigh", "eig", "svd", "qr"])
def test_bad_and_empty_shapes(name):
    check(call(name), sample(3), raises=LinAlgError)
    check(call(name), sample((0, 0)), raises=False)
    check(call(name), sample((0, 2, 2)), raises=False)
    check(call(name), sample((2, 0)))


@pytest.mark.parametrize("name", ["svd", "eig", "eigvals"])
def test_nan_is_an_error(name):
    check(call(name), np.full((4, 4), np.nan), raises=LinAlgError)


@pytest.mark.filterwarnings("ignore::cudarray.FallbackWarning", "ignore:invalid value")
@pytest.mark.parametrize("shape", [(80, 80), (2, 80, 80), (500, 3, 3), (20, 17, 17)], ids=str)
def test_nan_reaches_the_result(shape):
    a = sample(shape) + 20 * np.eye(shape[-1])
    a.flat[1] = np.nan
    for body in (call("inv"), call("det"), call("cond", 1)):
        with np.errstate(all="ignore"):
            assert_same(body(ca, a), body(np, a), **CLOSE)
    assert np.isnan(ca.linalg.slogdet(a).logabsdet.to_numpy().flat[0])
    assert np.isnan(ca.linalg.qr(a).R.to_numpy()).any()
    assert np.isnan(ca.linalg.solve(np.nan_to_num(a), a).to_numpy()).any()


@both_kinds
@stacks
def test_one_triangle_is_read(stack, dtype):
    a = sample((*stack, 4, 4), dtype) + 20 * np.eye(4)
    lower = np.where(np.tri(4), a, np.nan)
    check(call("cholesky"), lower, **CLOSE)
    check(call("cholesky", upper=True), lower.mT, **CLOSE)
    check(call("eigvalsh"), lower, **CLOSE)
    check(call("eigvalsh", "u"), lower.mT, **CLOSE)
    check(call("eigvalsh", "x"), a, raises=ValueError)
    check(call("svd", compute_uv=False, hermitian=True), a, **CLOSE)


@both_kinds
@stacks
@pytest.mark.parametrize("triangle", "LU")
def test_eigh(stack, dtype, triangle):
    a = sample((*stack, 4, 4), dtype)
    a += adjoint(a)
    values, vectors = factors("eigh", a, UPLO=triangle)
    assert_close(values, np.linalg.eigvalsh(a))
    assert_close(a @ vectors, vectors * values[..., None, :])
    assert_orthonormal(vectors)


@both_kinds
@stacks
@pytest.mark.parametrize("symmetric", [False, True])
def test_eig(stack, dtype, symmetric):
    a = sample((*stack, 7, 7), dtype)
    a += a.mT * symmetric
    values, vectors = factors("eig", a)
    assert_close(a @ vectors, vectors * values[..., None, :])
    assert_close(np.linalg.norm(vectors, axis=-2), 1)
    alone = ca.linalg.eigvals(a).to_numpy()
    assert_close(abs(alone[..., None] - np.linalg.eigvals(a)[..., None, :]).min(-2), 0)


@both_kinds
@stacks
@rectangles
@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_qr(stack, shape, dtype, mode):
    a = sample(stack + shape, dtype)
    q, r = factors("qr", a, mode=mode)
    assert_close(q @ np.triu(r), a)
    assert_close(np.tril(r, -1), 0)
    assert_orthonormal(q)


def test_qr_modes():
    check(lambda xp, a: [xp.linalg.qr(a, mode) for mode in ("r", "raw")], sample((5, 3)), **CLOSE)
    check(call("qr", "whole"), sample((5, 3)), raises=ValueError)


def check_svd(a, **options):
    u, values, vh = factors("svd", a, **options)
    rank, tolerance = min(a.shape[-2:]), 1e-13 * values.max()
    assert_close(values, np.linalg.svdvals(a), tolerance)
    assert_close(u[..., :rank] * values[..., None, :] @ vh[..., :rank, :], a, tolerance)
    assert_orthonormal(u)
    assert_orthonormal(vh.mT)


@both_kinds
@stacks
@rectangles
@pytest.mark.parametrize("full", [False, True])
def test_svd(stack, shape, dtype, full):
    check_svd(sample(stack + shape, dtype), full_matrices=full)


@pytest.mark.parametrize("scale", [0, 1e-250, 1e250])
def test_extreme_scales(scale):
    check_svd(sample((2, 4, 4)) * scale)
    check(call("eigvalsh"), sample((4, 4)) * scale, rtol=1e-9, atol=0)


@pytest.mark.parametrize(
    "mixing",
    [
        np.eye(5),
        sample((5, 5), complex),
        sample((5, 5)) * [1e9, 1, 1e-9, 1, 1],
        sample((5, 5)) * [1, 1e-4, 1e-8, 1e-12, 1e-15] @ sample((5, 5), seed=1),
        np.eye(5)[:, [0, 1, 2, 2, 0]],
        np.diag([1, 1, 0, 1, 1]),
        np.eye(5) * 1e200,
    ],
    ids=["plain", "complex", "scaled", "ill-conditioned", "repeated", "zero", "huge"],
)
def test_svd_of_tall_matrices(mixing):
    check_svd(sample((4200, 5), seed=2) @ mixing, full_matrices=False)


@both_kinds
@rectangles
def test_lstsq(shape, dtype):
    a = sample(shape, dtype)
    check(call("lstsq"), a, sample(shape[0], seed=1), raises=False, **CLOSE)
    check(call("lstsq", 0.7), a, sample((shape[0], 2), seed=1), raises=False, **CLOSE)
    check(call("lstsq"), a, sample(7), raises=LinAlgError)


def test_tolerances():
    a = np.stack([np.diag([1, 1e-2, 1e-5])] * 2)
    each = np.array([1e-3, 0.1])
    for options in ({"rcond": 1e-3}, {"rtol": each}, {"rtol": None}, {"rcond": 1, "rtol": 1}):
        check(call("pinv", **options), a, **CLOSE)
    for options in ({"tol": each}, {"rtol": 1e-3}, {"hermitian": True}, {"tol": 1, "rtol": 1}):
        check(call("matrix_rank", **options), a)
    check(call("matrix_rank"), sample(3))


@pytest.mark.parametrize("order", [None, 0, 1, -1, 2, -2, 3, np.inf, -np.inf, "fro", "nuc"])
def test_norms(order):
    a = sample((2, 3, 4), complex)
    check(call("norm", order), a[0, 0], **CLOSE)
    check(call("norm", order), a[0], **CLOSE)
    check(call("norm", order), a, **CLOSE)
    check(call("norm", order, (2, 0), True), a, **CLOSE)
    check(call("vector_norm", ord=order, axis=(0, 2), keepdims=True), a, **CLOSE)
    check(call("cond", order), a[..., :3], **CLOSE)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_norm_of_a_stored_array(dtype, layout):
    def norm(xp, a):
        float(a[0, 0])  # which stores it
        return xp.linalg.norm(a), xp.linalg.norm(a, keepdims=True)

    check(norm, sample((30, 7), dtype), layout=layout)


def test_a_float32_norm_is_as_accurate_stored_as_pending():
    host = np.full(1_000_000, 0.1, np.float32)
    stored = ca.asarray(host)
    exact = pytest.approx(float(host[0]) * 1000, rel=2e-7)
    assert float(ca.linalg.norm(stored)) == exact
    assert float(ca.linalg.norm(-stored)) == exact


@pytest.mark.parametrize("shape", [(), (1,), (0, 3)])
def test_the_norm_of_one_element_or_none(shape):
    check(call("norm"), sample(shape), raises=False)


def test_the_norm_of_a_pending_array_is_one_pass():
    a, b = ca.asarray(sample((300, 70))), ca.asarray(sample((300, 70), seed=1))
    with stats_delta() as delta:
        result = float(ca.linalg.norm(a - b))
    assert delta["kernels"] == 1
    assert result == pytest.approx(np.linalg.norm(a.to_numpy() - b.to_numpy()))


def test_norm_dtypes_and_axes():
    check(call("norm", axis=1), sample((3, 4), np.int8))
    check(call("matrix_norm", keepdims=True), sample((3, 4), np.float32))
    check(call("norm"), sample((0, 3)))
    check(call("norm", axis=(0, 0)), sample((3, 3)), raises=ValueError)
    check(call("norm", axis=2), sample((3, 3)), raises=np.exceptions.AxisError)


@pytest.mark.parametrize("exponent", [-3, 0, 1, 6, 1.0])
def test_matrix_power(exponent):
    check(call("matrix_power", exponent), sample((2, 3, 3), np.int64), **CLOSE)


@pytest.mark.parametrize(
    "shapes",
    [
        [(2, 3)],
        [(2, 3), (3,)],
        [(9, 2), (2, 9), (9, 3), (3,)],
        [(3,), (3, 4), (4,)],
        [(3, 3), (3,), (3, 3)],
        [(3, 3), (4, 3), (3, 3)],
    ],
)
def test_multi_dot(shapes):
    check(lambda xp, *chain: xp.linalg.multi_dot(chain), *map(sample, shapes), **CLOSE)


def test_tensor_systems():
    check(call("tensorsolve"), sample((2, 3, 6)), sample((2, 3)), **CLOSE)
    check(call("tensorsolve", (0, 2)), sample((2, 6, 3)), sample(6), **CLOSE)
    check(call("tensorsolve"), sample((2, 3, 5)), sample((2, 3)), raises=LinAlgError)
    check(call("tensorinv"), sample((2, 3, 6)), **CLOSE)
    check(call("tensorinv", 0), sample((2, 3, 6)), raises=ValueError)


@pytest.mark.parametrize("shape", [(3,), (2, 3), (3, 2)])
def test_the_standards_other_functions(shape):
    for name in ("cross", "outer", "tensordot", "vecdot", "matmul"):
        if name != "tensordot" or len(shape) == 2:
            check(call(name), sample(shape), sample(shape, seed=1), **CLOSE)
    for body in (call("diagonal", offset=1), call("trace", dtype="f4"), call("matrix_transpose")):
        check(body, sample(shape))
