"""The user's own kernels."""

import functools
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import (
    COMPLEXES,
    DTYPES,
    INTEGERS,
    LAYOUTS,
    assert_same,
    run_module,
    sample,
    stats_delta,
)
from tests.standin import environment_without_standin

pytestmark = pytest.mark.devices("cuda", "cuda-all")

SOURCE = """
using cudarray::view;
typedef float real;

__device__ long long thread_number() { return blockIdx.x * (long long)blockDim.x + threadIdx.x; }

extern "C" __global__ void __launch_bounds__(512)
axpy(real a, const real *__restrict__ x, real *y /* in, and out */, int n)
{
    if (thread_number() < n)
        y[thread_number()] += a * x[thread_number()];
}

__global__ void add_position(view<const int, 3> from, view<int, 3> to)
{
    long long i = thread_number();
    if (i < to.size())
        to.flat(i) = from.flat(i) + i;
}

__global__ void transpose(view<const double, 2> from, view<double, 2> to)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < from.shape(0) && column < from.shape(1))
        to[column][row] = from(row, column);
}

__global__ void take(view<const double, 2> from, view<const long, 2> at, view<double, 1> to)
{
    long long i = thread_number();
    double value = i < to.size() ? from.at(at(i, 0), at(i, 1)) : 0;
    __syncthreads();
    if (i < to.size())
        to[i] = value;
}

__global__ void increment_at(view<double, 2> a, int position) { a.at(position) += 1; }

namespace blocks {
__global__ void reverse(float *a, int start)
{
    extern __shared__ float tile[];
    tile[start + threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    a[threadIdx.x] = tile[start + blockDim.x - 1 - threadIdx.x];
}
}

template <class T> __global__ void fill(view<T, 1> a, T value)
{
    if (thread_number() < a.size())
        a[thread_number()] = value;
}

struct Range { int start; float step; };
enum class Sign : short { minus = -1, plus = 1 };

__global__ void mixed(float4 *out, Range range, Sign sign, const void *bias, view<const int, 0> k)
{
    float first = int(sign) * range.start + (bias ? *(const float *)bias : 0) + k();
    *out = {first, first + range.step, 0, 0};
}
"""

# Stands for the types of NVIDIA's headers, which only the real compiler accepts.
NUMBERS = """
struct __half { unsigned short bits; };
template <class T> struct Complex { T parts[2]; T imag() const { return parts[1]; } };
"""
C_TYPES = [
    *("bool", "signed char", "short", "int", "long long"),
    *("unsigned char", "unsigned short", "unsigned", "unsigned long"),
    *("__half", "float", "double", "float2", "Complex<double>"),
]


@functools.cache
def kernel(name):
    return ca.Kernel(SOURCE, name)


@functools.cache
def store_every_dtype():
    """Takes an array and a value for each dtype."""
    parameters = ", ".join(f"{kind} *out{i}, {kind} value{i}" for i, kind in enumerate(C_TYPES))
    body = "".join(f"*out{i} = value{i};" for i in range(len(C_TYPES)))
    return ca.Kernel(f"{NUMBERS} __global__ void store({parameters}) {{ {body} }}")


def store(dtype, value):
    outs = {kind: ca.zeros(1, kind) for kind in DTYPES}
    pairs = ((outs[kind], value if kind is dtype else False) for kind in DTYPES)
    store_every_dtype()(*(item for pair in pairs for item in pair), block=1)
    return outs[dtype]


def test_existing_kernel_runs_unchanged():
    x, y = sample(1000, np.float32), sample(1000, np.float32, seed=1)
    result = ca.from_numpy(y)
    assert kernel("axpy")(2, ca.from_numpy(x), result, 1000, grid=(8, 1), block=128) is None
    assert_same(result, y + 2 * x, exact=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_views_take_any_layout(layout):
    x = sample((5, 7, 9), np.int32)
    source, target = (LAYOUTS[layout](ca, ca.from_numpy(x)) for _ in range(2))
    kernel("add_position")(source, target)
    assert_same(target, x + np.arange(x.size, dtype=np.int32).reshape(x.shape))


def test_block_of_two_axes_tiles_the_array():
    x = sample((19, 45))
    result = ca.empty((45, 19))
    kernel("transpose")(ca.from_numpy(x), result, block=(16, 4))
    assert_same(result, x.T, exact=True)
    with pytest.raises(TypeError, match="give grid="):
        kernel("transpose")(ca.from_numpy(x), result)


def test_default_grid_covers_the_largest_array():
    a = ca.zeros(70_001, np.int16)
    kernel("fill<short>")(a[1:], -3)
    assert_same(a, np.r_[0, np.full(70_000, -3)].astype(np.int16))


def test_writes_leave_the_gaps_of_a_view():
    expected = np.arange(3000, dtype=np.int16)
    a = ca.from_numpy(expected)
    kernel("fill<short>")(a[::-3], 1)
    expected[::-3] = 1
    assert_same(a, expected)


def test_const_arrays_stay_valid_on_the_host():
    x, y = ca.from_numpy(np.ones(1000, np.float32)), ca.from_numpy(np.ones(1000, np.float32))
    with stats_delta() as delta:
        for _ in range(3):
            kernel("axpy")(1, x, y[:400], 400)
    assert (delta["kernels"], delta["bytes_to_device"], delta["bytes_to_host"]) == (3, 5600, 0)
    assert (x.residency.host, y.residency.host) == (4000, 2400)


def test_pending_work_is_ordered_around_a_launch():
    y = ca.ones(10, np.float32)
    y *= 2
    before, copy = y + 1, y.copy()
    kernel("axpy")(y.sum(), y * 3, y, ca.asarray([4, 6]).sum())
    assert (before.tolist(), copy.tolist(), y.tolist()) == ([3] * 10, [2] * 10, [122] * 10)


def test_same_array_twice():
    a = ca.arange(6, dtype=np.float32)
    kernel("axpy")(2, a, a, 6)
    kernel("axpy")(1, a[:3], a[3:], 3)
    assert a.tolist() == [0, 3, 6, 9, 15, 21]


def test_writes_reach_adopted_memory_before_the_call_returns():
    y = np.ones(100, np.float32)
    a = ca.from_numpy(y, copy=False)
    y[0] = 5
    kernel("axpy")(1, a, a, 100)
    assert y.tolist() == [10] + [2] * 99


def test_read_only_arrays_need_const():
    constant = ca.broadcast_to(ca.asarray(7, np.int32), (1, 2, 2))
    result = ca.empty((1, 2, 2), np.int32)
    kernel("add_position")(constant, result)
    assert result.tolist() == [[[7, 8], [9, 10]]]
    with pytest.raises(ValueError, match=r"'to'.*read-only"):
        kernel("add_position")(result, constant)


def test_empty_arrays():
    empty = ca.empty(0, np.int16)
    with stats_delta() as delta:
        kernel("fill<short>")(empty, 1)
        kernel("fill<short>")(empty, 1, grid=0)
    assert delta["kernels"] == 0
    with pytest.raises(IndexError, match="index 0 is out of bounds for size 0"):
        kernel("increment_at")(ca.empty((0, 3)), 0, grid=1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_scalars_of_every_dtype(dtype):
    for value in sample(6, dtype, special=True):
        for given in (value, value.item(), ca.asarray(value), ca.asarray([value])[0]):
            assert_same(store(dtype, given), np.array([value]), exact=True)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_are_range_checked(dtype):
    limits = np.iinfo(dtype)
    assert [store(dtype, n).item() for n in (limits.min, limits.max)] == [limits.min, limits.max]
    for value in (
        limits.min - 1,
        limits.max + 1,
        10**30,
        np.int8(-1) if limits.min == 0 else 2**63,
    ):
        with pytest.raises(OverflowError, match=rf"'value\d'.*{limits.dtype}"):
            store(dtype, value)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [(np.float16, 1e5), (np.float32, -1e39), (np.float64, 10**400), (COMPLEXES[0], 1e39j)],
    ids=lambda value: type(value).__name__,
)
def test_floats_are_range_checked(dtype, value):
    with pytest.raises(OverflowError, match="cannot hold"):
        store(dtype, value)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        (np.bool, 2),
        (np.int32, 1.0),
        (np.float32, 1j),
        (np.float32, "1"),
        (np.int32, None),
        (np.int32, [1]),
        (np.int32, np.ones(2, np.int32)),
    ],
)
def test_scalars_of_the_wrong_kind(dtype, value):
    with pytest.raises(TypeError, match=rf"'value\d+' of store\(\).*{np.dtype(dtype)}"):
        store(dtype, value)


def test_structures_enums_vectors_and_null_pointers():
    out, k = ca.zeros(8, np.float32), ca.asarray(100, np.int32)
    steps = np.array((3, 0.5), [("start", np.int32), ("step", np.float32)])[()]
    kernel("mixed")(out, steps, -1, None, k, block=1, grid=1)
    kernel("mixed")(out[4:], steps.tobytes(), 1, out[1:], k, block=1, grid=1)
    assert out.tolist() == [97, 97.5, 0, 0, 200.5, 201, 0, 0]
    with pytest.raises(TypeError, match=r"'range'.*8 bytes"):
        kernel("mixed")(out, b"four", 1, None, k)
    with pytest.raises(TypeError, match=r"'out'.*multiple of 16 bytes"):
        kernel("mixed")(out[1:5], steps, 1, None, k)


@pytest.mark.parametrize("start", [0, 15_000])
def test_dynamic_shared_memory(start):
    a = ca.arange(64, dtype=np.float32)
    kernel("blocks::reverse")(a, start, block=64, shared_memory=4 * (start + 64))
    assert a.tolist() == list(range(63, -1, -1))


def test_failed_at_is_an_index_error_and_the_device_stays_usable():
    x = sample((4, 5))
    places = np.stack([np.arange(600) % 4, np.arange(600) % 5], axis=1)
    result = ca.zeros(600)
    for place, message in (
        ([4, 0], "4 .* axis 0 with size 4"),
        ([0, -1], "-1 .* axis 1 with size 5"),
    ):
        bad = places.copy()
        bad[::7] = place
        with pytest.raises(IndexError, match=f"take, index {message}"):
            kernel("take")(ca.from_numpy(x), ca.from_numpy(bad), result)
        kernel("take")(ca.from_numpy(x), ca.from_numpy(places), result)
        assert_same(result, x[tuple(places.T)], exact=True)


def test_flat_at():
    a = ca.zeros((2, 3))
    kernel("increment_at")(a.T, 1, block=1, grid=1)
    with pytest.raises(IndexError, match="index 6 is out of bounds for size 6"):
        kernel("increment_at")(a, 6)
    assert a.tolist() == [[0, 0, 0], [1, 0, 0]]


def test_kernel_without_at_does_not_wait(standin):
    unchecked = ca.Kernel("__global__ void f(cudarray::view<float, 1> a) { a[0] += 1; }")
    a = ca.zeros(1, np.float32)
    a.upload()
    waits = standin.calls("wait")
    unchecked(a, block=1)
    assert (standin.calls("wait"), standin.queued > 0) == (waits, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, y: (1, x, y), "'n' of axpy.. is missing"),
        (lambda x, y: (1, x, y, 4, 4), "4 arguments are needed, not 5"),
        (lambda x, y: (1, x.astype(float), y, 4), "'x'.*float32, not float64"),
        (lambda x, y: (1, x, y[::2], 2), "'y'.*contiguous"),
        (lambda x, y: (1, x.reshape(2, 2).T, y, 4), "'x'.*column-major"),
        (lambda x, y: (1, x.to_numpy(), y, 4), r"'x'.*from_numpy"),
        (lambda x, y: (1, [1.0], y, 1), "'x'.*not list"),
        (lambda x, y: (1, x.to_device("cpu"), y, 4), "'x'.*to_device"),
        (lambda x, y: (x, x, y, 4), "'a'.*scalar"),
    ],
)
def test_bad_arguments_launch_nothing(change, message):
    x, y = ca.ones(4, np.float32), ca.ones(4, np.float32)
    arguments = change(x, y)
    with stats_delta() as delta, pytest.raises(TypeError, match=message):
        kernel("axpy")(*arguments)
    assert (delta["kernels"], y.tolist()) == (0, [1] * 4)


def test_bad_views():
    with pytest.raises(TypeError, match=r"'a' of fill<short>.*1-dimensional.*\(2, ?3\)"):
        kernel("fill<short>")(ca.zeros((2, 3), np.int16), 1)
    with pytest.raises(TypeError, match=r"'a'.*int16, not uint16"):
        kernel("fill<short>")(ca.zeros(2, np.uint16), 1)
    with pytest.raises(TypeError, match=r"'a'.*none of the dtypes"):
        kernel("fill<Range>")


@pytest.mark.parametrize(
    ("keywords", "error"),
    [
        ({"block": 0}, ValueError),
        ({"block": 2048}, ValueError),
        ({"block": (64, 64)}, ValueError),
        ({"block": 2**62}, ValueError),
        ({"block": 1.5}, TypeError),
        ({"grid": -1}, ValueError),
        ({"grid": ()}, ValueError),
        ({"grid": (1, 1, 1, 1)}, ValueError),
        ({"grid": 2**32 + 1}, ValueError),
        ({"grid": (1, 65536)}, ValueError),
        ({"shared_memory": -1}, ValueError),
        ({"shared_memory": 2**32}, ValueError),
        ({"stream": 0}, TypeError),
    ],
    ids=str,
)
def test_bad_geometry(keywords, error):
    a = ca.ones(4, np.float32)
    with pytest.raises(error):
        kernel("axpy")(1, a, a, 4, **keywords)
    assert a.tolist() == [1] * 4


@pytest.mark.real_gpu
def test_an_option_that_leaves_no_machine_code_is_refused():
    with pytest.raises(ca.CudaError, match="INVALID_OPTION"):
        ca.Kernel("__global__ void f(int *p) { *p = 1; }", options=["-dlto"])


def test_compile_error_has_the_users_line():
    with pytest.raises(ca.CudaError, match=r"kernel\.cu[(:]4\b.*undeclared_thing"):
        ca.Kernel("#include <cudarray/view.h>\n__global__ void f()\n{\n undeclared_thing();\n}")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((SOURCE,), ValueError, "axpy, add_position, .*blocks::reverse"),
        (("// __global__ void f() {}",), ValueError, "no __global__"),
        (("template <class T> __global__ void f(T) {}",), ValueError, "f<float>"),
        ((SOURCE, "absent"), ca.CudaError, "absent"),
        ((SOURCE, "axpy); int x = (0"), ValueError, "not the name"),
        ((SOURCE + "\0", "axpy"), ValueError, "null"),
        ((SOURCE.encode(),), TypeError, "must be a str"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_bad_sources_and_names(arguments, error, message):
    with pytest.raises(error, match=message):
        ca.Kernel(*arguments)


def test_macros_options_and_standard_headers():
    source = """
    #include <cstdint>
    #include <math.h>
    #define DECLARE(name) __global__ void name(REAL (*rows)[WIDTH], std::int64_t n)
    DECLARE(hidden) { rows[1][0] = n * M_PI; }
    """
    hidden = ca.Kernel(source, "hidden", options=["-DREAL=double", "-DWIDTH=2"])
    a = ca.zeros((2, 2))
    pickle.loads(pickle.dumps(hidden))(a, 2)
    assert a.tolist() == [[0, 0], [2 * np.pi, 0]]
    with pytest.raises(TypeError, match="parameter 2 of hidden"):
        hidden(a, 0.5)


def test_disk_cache_serves_user_kernels():
    kernel("axpy")
    with stats_delta() as delta:
        again = ca.Kernel(SOURCE, "axpy")
    a = ca.ones(1, np.float32)
    again(1, a, a, 1)
    assert (delta["compiles"], a.item()) == (0, 2)


@pytest.mark.devices("cuda")
def test_changed_header_of_the_users_is_read_again(tmp_path):
    source = '#include "types.cuh"\n__global__ void f(int *a) { *a = answer; }'
    a = ca.zeros(1, np.int32)
    for answer in (1, 2):
        (tmp_path / "types.cuh").write_text(f"constexpr int answer = {answer};")
        ca.Kernel(source, options=[f"-I{tmp_path}"])(a)
        assert a.item() == answer


@pytest.mark.real_gpu
@pytest.mark.devices("cuda")
def test_nvidias_headers():
    scale = ca.Kernel("""
    #include <cstdint>
    #include <cuda_fp16.h>
    #include <cuda/std/complex>
    using complex = cuda::std::complex<float>;
    __global__ void scale(cudarray::view<complex, 1> z, const __half *h, __half bias, complex k)
    {
        z[threadIdx.x] *= k * __half2float(h[threadIdx.x] + bias);
    }
    """)
    z = ca.asarray([1, 1j], np.complex64)
    scale(z, ca.asarray([1, 2], np.float16), 0.5, 2j, block=2)
    assert z.tolist() == [3j, -5]


@pytest.mark.devices("cuda")
def test_nvidias_compiler_agrees():
    """The stand-in's compiler is another. NVRTC must mangle, and name symbols, as C expects."""
    run_module(environment_without_standin(), "tests.kernel_with_nvrtc")


@pytest.mark.devices("cpu")
def test_cpu_device_says_that_it_needs_a_gpu():
    with pytest.raises(ca.CudaError, match="needs an NVIDIA GPU"):
        ca.Kernel(SOURCE, "axpy")


@pytest.mark.devices("cpu")
@pytest.mark.parametrize("standard", ["c++17", "c++23"])
def test_header_works_in_host_code(tmp_path, standard):
    program = tmp_path / "view"
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-Werror", "-pedantic"]
    source = Path(__file__).with_name("view_on_host.cpp")
    subprocess.run(["g++", *flags, f"-I{ca.get_include()}", source, "-o", program], check=True)
    subprocess.run([program], check=True)
