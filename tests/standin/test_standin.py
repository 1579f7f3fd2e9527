"""The stand-in itself: it must run what a GPU runs, and notice what a GPU would get wrong."""

import ctypes
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.standin.bindings import CompileError, Driver, DriverError, compile_source

ROOT = Path(__file__).parents[2]
HEADERS = {path.name: path.read_text() for path in (ROOT / "cuda").glob("*.cuh")}


@pytest.fixture
def device():
    """These tests use no arrays, so they run once."""


@pytest.fixture
def driver(standin):
    driver = Driver()
    yield driver
    standin.fault = 0
    standin.stop_failing()
    driver.cuCtxSynchronize()


@pytest.fixture(params=["ascending", "descending"])
def both_orders(request, standin):
    standin.descending = request.param == "descending"


def load(driver, source, name="kernel"):
    nvrtc = ctypes.CDLL("libnvrtc.so.13")
    options = ["-arch=sm_90", "-std=c++20"]
    cubin, [lowered] = compile_source(nvrtc, source, HEADERS, options, [name])
    module = driver.create("cuModuleLoadData", cubin)
    return driver.create("cuModuleGetFunction", module, lowered.encode())


def run(driver, source, values, *arguments, **launch):
    """Runs `kernel` on a copy of `values`, and returns what becomes of it."""
    data = driver.upload(values)
    driver.launch(load(driver, source), data, *arguments, **launch)
    return driver.download(data, values.shape, values.dtype)


def test_three_dimensions_and_parameters_by_value(driver, both_orders):
    class Line(ctypes.Structure):
        _fields_ = (("slope", ctypes.c_short), ("offset", ctypes.c_double))

    source = """
    struct Line { short slope; double offset; };
    extern "C" __global__ void __launch_bounds__(64) kernel(double *out, char extra, Line line) {
        int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        int i = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x
                + threadIdx.x;
        out[i] += i * line.slope + line.offset + extra;
    }"""
    arguments = ctypes.c_byte(7), Line(3, 0.5)
    result = run(driver, source, np.zeros(24 * 60), *arguments, grid=(2, 3, 4), block=(5, 4, 3))
    assert_array_equal(result, np.arange(24 * 60) * 3 + 7.5)


def test_kernels_are_found_in_namespaces_macros_and_templates(driver):
    source = """
    // __global__ void commented(int) {}
    #define SETTER(name, value) extern "C" __global__ void name(int *out) { out[value] = value; }
    SETTER(step, 1)
    #if 0
    __global__ void hidden() {}
    #endif
    namespace a::b { __global__ void nested(int *out) { out[2] = 2; } }
    template <int N> __global__ void generic(int *out) { out[N] = N; }
    """
    nvrtc = ctypes.CDLL("libnvrtc.so.13")
    cubin, lowered = compile_source(nvrtc, source, {}, [], ["generic<3>", "&step"])
    assert lowered == ["_Z7genericILi3EEvPi", "step"]
    module = driver.create("cuModuleLoadData", cubin)
    assert driver.create("cuModuleGetFunctionCount", module).value == 3
    data = driver.upload(np.zeros(4, np.int32))
    for name in (*lowered, "_ZN1a1b6nestedEPi"):
        driver.launch(driver.create("cuModuleGetFunction", module, name.encode()), data)
    assert_array_equal(driver.download(data, 4, np.int32), range(4))


def test_parameter_layout(driver):
    function = load(driver, "__global__ void kernel(char, double2, int) {}")
    offset, size = c_size_t(), c_size_t()
    for index, expected in enumerate([(0, 1), (16, 16), (32, 4)]):
        driver.cuFuncGetParamInfo(function, c_size_t(index), byref(offset), byref(size))
        assert (offset.value, size.value) == expected
    with pytest.raises(DriverError, match="INVALID_VALUE"):
        driver.cuFuncGetParamInfo(function, c_size_t(3), byref(offset), byref(size))


def test_errors_name_the_source_and_line(driver):
    with pytest.raises(CompileError, match=r"my\.cu:3:.*missing"):
        load(driver, "__global__ void kernel() {\nextern __shared__ int s[];\nmissing();\n}")


def test_shared_memory_and_barriers(driver, both_orders):
    source = """
    __global__ void kernel(int *data) {
        __shared__ int fixed[100];
        extern __shared__ int sized[];
        int *own = data + blockIdx.x * 100 + threadIdx.x;
        fixed[threadIdx.x] = *own;
        __syncthreads();
        sized[threadIdx.x] = fixed[99 - threadIdx.x];
        int odd = __syncthreads_count(*own % 2);
        *own = sized[(threadIdx.x + 1) % 100] + odd;
    }"""
    values = np.arange(300, dtype=np.int32).reshape(3, 100)
    result = run(driver, source, values, grid=(3, 1, 1), block=(100, 1, 1), shared=400)
    assert_array_equal(result, np.roll(values[:, ::-1], -1, axis=1) + 50)


def test_a_missing_barrier_shows_in_one_order(driver, standin):
    source = """
    __global__ void kernel(float *out) {
        __shared__ float value;
        if (threadIdx.x == 0) value = 1;
        out[threadIdx.x] = value;
    }"""
    for standin.descending in (False, True):
        result = run(driver, source, np.zeros(64, np.float32), block=(64, 1, 1))
        assert np.isnan(result).any() == standin.descending


def test_warp_functions(driver, both_orders):
    source = """
    __global__ void kernel(long long (*out)[64]) {
        int i = threadIdx.x;
        out[0][i] = __shfl_sync(~0U, i, 3, 8);
        out[1][i] = __shfl_up_sync(~0U, double(i), 2);
        out[2][i] = __shfl_down_sync(~0U, i, 2, 16);
        out[3][i] = __shfl_xor_sync(~0U, i, 5);
        out[4][i] = __ballot_sync(~0U, i % 4 == 0);
        out[5][i] = __match_any_sync(~0U, i / 8);
        out[6][i] = __reduce_add_sync(i % 2 ? 0xAAAAAAAA : 0x55555555, i);
        if (i % 32 < 4) out[7][i] = __activemask();
    }"""
    i = np.arange(64)
    expected = [
        i // 8 * 8 + 3,
        np.where(i % 32 >= 2, i - 2, i),
        np.where(i % 16 < 14, i + 2, i),
        i ^ 5,
        np.full(64, 0x11111111),
        0xFF << (i % 32 // 8 * 8),
        i.reshape(2, 16, 2).sum(axis=1)[i // 32, i % 2],
        np.where(i % 32 < 4, 15, 0),
    ]
    assert_array_equal(run(driver, source, np.zeros((8, 64), int), block=(64, 1, 1)), expected)


def test_atomics_and_printf(driver, capfd):
    source = """
    __global__ void kernel(unsigned *out) {
        atomicAdd(out, 2);
        atomicMax(out + 1, threadIdx.x);
        atomicInc(out + 2, 6);
        if (atomicCAS(out + 3, 0, 9) == 0) printf("first in block %d\\n", blockIdx.x);
    }"""
    result = run(driver, source, np.zeros(4, np.uint32), grid=(2, 1, 1), block=(50, 1, 1))
    assert_array_equal(result, [200, 49, 100 % 7, 9])
    assert capfd.readouterr().out == "first in block 0\n"


def test_functions_that_libm_lacks(driver):
    source = """
    __global__ void kernel(double *x) {
        x[0] = erf(erfinv(x[0]));
        x[1] = normcdf(normcdfinv(x[1]));
        x[2] = 1 / (rsqrt(x[2]) * rsqrt(x[2]));
        x[3] = atan2(sinpi(x[3]), cospi(x[3])) / acos(-1.0);
        x[4] *= erfcx(x[4]) / erfc(x[4]) / exp(x[4] * x[4]);
    }"""
    values = np.array([-0.3, 0.01, 7, 0.8, 2])
    assert_allclose(run(driver, source, values), values, rtol=1e-14)


def test_float16_conversions(driver):
    source = """
    #include "types.cuh"
    __global__ void kernel(double *x) {
        x[blockIdx.x] = ca::cast<double>(ca::cast<ca::f16>(x[blockIdx.x]));
    }"""
    halves = np.arange(0x7C01, dtype=np.uint16).view(np.float16).astype(float)
    ties = (halves[1:] + halves[:-1]) / 2
    values = np.concatenate([halves, -ties, np.nextafter(ties, 0), [65519.9, 65520, np.nan]])
    with np.errstate(over="ignore"):
        expected = values.astype(np.float16)
    assert_array_equal(run(driver, source, values, grid=(values.size, 1, 1)), expected)


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("data[0] = data[64]", "ILLEGAL_ADDRESS"),
        ("data[10] = 0", "ILLEGAL_ADDRESS"),
        ("data[-1] = 0", "ILLEGAL_ADDRESS"),
        ("extern __shared__ int none[]; none[0] = 1", "ILLEGAL_ADDRESS"),
        ("*(int4 *)data = *(int4 *)(data + 5)", "MISALIGNED_ADDRESS"),
        ("assert(data[0] == 1)", "ASSERT"),
        ("__trap()", "LAUNCH_FAILED"),
        ("if (threadIdx.x) __syncwarp(); else __syncthreads()", "LAUNCH_TIMEOUT"),
    ],
)
def test_a_fault_disables_the_device(driver, statement, error):
    source = f"__global__ void kernel(int *data) {{ {statement}; }}"
    with pytest.raises(DriverError, match=error):
        run(driver, source, np.zeros(10, np.int32), block=(2, 1, 1))
    with pytest.raises(DriverError, match=error):
        driver.allocate(1)


@pytest.mark.parametrize(
    "launch",
    [{"block": (33, 32, 1)}, {"grid": (0, 1, 1)}, {"grid": (1, 65536, 1)}, {"shared": 50000}],
)
def test_launch_limits(driver, launch):
    with pytest.raises(DriverError, match="INVALID_VALUE"):
        driver.launch(load(driver, "__global__ void kernel() {}"), **launch)


def test_work_is_held_until_a_wait(driver):
    function = load(driver, "__global__ void kernel(int *out, int value) { *out = value; }")
    pinned = driver.create("cuMemHostAlloc", c_size_t(4), 0)
    event = driver.create("cuEventCreate", 0)
    seen, value = c_int.from_address(pinned.value), c_int(1)
    driver.launch(function, pinned, value)
    driver.cuEventRecord(event, None)
    value.value = 2
    driver.launch(function, pinned, value)
    assert seen.value == -1
    driver.cuEventSynchronize(event)
    assert seen.value == 1
    driver.cuStreamSynchronize(None)
    assert seen.value == 2


def test_a_thread_that_blocks_signals_can_wait(driver):
    def work():
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        return run(Driver(), "__global__ void kernel(long *out) { *out = 5; }", np.zeros(1, int))

    with ThreadPoolExecutor() as pool:
        assert pool.submit(work).result() == 5


def test_capacity_and_planned_failures(driver, standin):
    standin.capacity = standin.live_bytes + 60 * 10**9
    before = standin.live_allocations
    huge = driver.allocate(60 * 10**9)
    assert np.isnan(driver.download(huge, 100_000, float)).all()
    with pytest.raises(DriverError, match="OUT_OF_MEMORY"):
        driver.allocate(1)
    driver.cuMemFreeAsync(huge, None)
    standin.fail("allocation", 2)
    driver.allocate(1)
    with pytest.raises(DriverError, match="OUT_OF_MEMORY"):
        driver.allocate(1)
    assert driver.allocate(1).value % 256 == 0
    assert standin.live_allocations == before + 2


def test_misuse_is_refused_and_counted(driver, standin):
    standin.misuses = 0
    data = driver.allocate(100)
    with pytest.raises(DriverError, match="INVALID_VALUE"):
        driver.download(c_void_p(data.value + 1), 100, np.uint8)
    with ThreadPoolExecutor() as pool, pytest.raises(DriverError, match="INVALID_CONTEXT"):
        pool.submit(driver.allocate, 1).result()
    driver.cuMemFreeAsync(data, None)
    with pytest.raises(DriverError, match="INVALID_VALUE"):
        driver.cuMemFreeAsync(data, None)
    assert standin.misuses == 3


def test_the_host_cannot_read_device_memory(standin):
    script = """if True:
        import ctypes, resource
        from tests.standin.bindings import Driver
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        driver = Driver()
        data = driver.allocate(8)
        driver.download(data, 1, float)
        ctypes.string_at(data, 8)
    """
    child = subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False)
    assert child.returncode == -signal.SIGSEGV
