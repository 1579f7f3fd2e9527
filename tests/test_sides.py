"""Which bytes move between host and device, and which are committed."""

import contextlib
import mmap
import random
from pathlib import Path

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import LAYOUTS, assert_same, sample, stats_delta

KIB, MIB = 2**10, 2**20

on_gpu = pytest.mark.devices("cuda", "cuda-all")


def on_device(x):
    """A copy that has no mirror."""
    a = ca.from_numpy(x)
    a.release("host")
    return a


def counting(*shape):
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


@contextlib.contextmanager
def moves(*, up=0, down=0):
    with stats_delta() as delta:
        yield delta
    assert (delta["bytes_to_device"], delta["bytes_to_host"]) == (up, down)


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


@pytest.fixture
def huge_array():
    """Makes 60 GB on the device, of which a test writes only what it reads."""

    def create():
        a = ca.empty((120_000, 125_000), np.int32)
        try:
            a.upload()
        except MemoryError:
            pytest.skip("the GPU has no room for 60 GB")
        return a

    yield create
    ca.set_memory_limit(None)  # returns the pool's memory to other processes


@pytest.mark.devices("cuda-all")
def test_a_megabyte_of_sixty_gigabytes(huge_array):
    huge = huge_array()
    for key in np.s_[70_000:70_002], np.s_[90_000:90_128, 5000:7048]:
        part = huge[key]
        part[...] = 7
        ca.synchronize()
        before = resident_bytes()
        with moves(down=part.nbytes) as delta:
            part.download()
        assert part.nbytes <= delta["host_bytes"] <= 1.6 * MIB
        assert resident_bytes() - before < 64 * MIB
        with moves():
            mirrored = np.asarray(part)
            assert (mirrored == 7).all()
            mirrored += 1
            del mirrored
        with moves(up=part.nbytes) as released:
            part.release("host")
        assert released["host_bytes"] == -delta["host_bytes"]
        assert part.sum() == 8 * part.size

    with moves(down=16 * KIB) as delta:
        assert huge[70_001, 6000] == 8
    assert delta["host_bytes"] == 16 * KIB

    column = huge[:10_000, -1]
    column[...] = 3
    with moves(down=2 * column.nbytes):
        assert (column.to_numpy() == 3).all()
        column.download()


@on_gpu
def test_only_stale_bytes_move():
    a = ca.from_numpy(counting(20_000))
    assert a.residency == (80_000, 0)
    with moves(up=4000):
        a[1000:2000].upload()
    assert (a.residency, a[1500:2500].residency, a[::2].residency) == (
        (80_000, 4000),
        (4000, 2000),
        (40_000, 2000),
    )
    with moves(up=76_000):
        a.upload()
    with moves():
        a.upload()
        a.download()
        a[5000:10_000] += 1
    assert a.residency == (60_000, 80_000)
    with moves(down=8000):
        a[3000:7000].download()
    with moves(down=12_000):
        assert a.to_numpy().sum() == counting(20_000).sum() + 5000


@on_gpu
@pytest.mark.parametrize("key", [np.s_[10:60, 100:200], np.s_[::-7, 5], np.s_[3:9, ::-1]], ids=str)
def test_views_move_alone(key):
    x = counting(100, 1000)
    a, b = on_device(x), ca.from_numpy(x)
    with moves(up=x[key].nbytes, down=x[key].nbytes):
        a[key].download()
        b[key].upload()
    assert a[key].residency == b[key].residency == (x[key].nbytes,) * 2
    assert a.residency.host == b.residency.device == x[key].nbytes
    with moves():
        assert_same(a[key], x[key])


def test_pending_and_empty_arrays():
    a = ca.ones(5000) * 2
    assert a.residency == (0, 0)
    a.download()
    assert a.residency.host == a.nbytes
    for empty in a[:0], ca.empty((0, 3)):
        empty.upload()
        empty.download()
        empty.release("host")
        empty.release("device")
        assert empty.residency == (0, 0)
    assert a.sum() == 10_000


@pytest.mark.devices("cpu")
def test_cpu_device_has_nothing_to_move():
    a = ca.from_numpy(counting(10))
    with moves():
        a.upload()
        a.release("host")
        a[2:].release("device")
    assert (a.residency, a.tolist()) == ((40, 0), list(range(10)))


@on_gpu
def test_staged_copies_with_a_short_last_piece():
    x = counting(4 * MIB + 3)
    assert np.array_equal(on_device(x).to_numpy(), x)


@on_gpu
@pytest.mark.parametrize("size", [1000, 3 * MIB])
def test_release_keeps_the_values(size):
    x = counting(size)
    a = on_device(x)
    with moves(down=x.nbytes) as delta:
        a.release("device")
    assert (delta["host_bytes"], delta["device_bytes"]) == (x.nbytes, -x.nbytes)
    assert a.residency == (x.nbytes, 0)
    a[3] = x[3] = -1
    with moves(up=x.nbytes) as delta:
        a.release("host")
    assert (delta["host_bytes"], delta["device_bytes"]) == (-x.nbytes, x.nbytes)
    assert a.residency == (0, x.nbytes)
    assert_same(a, x)
    with pytest.raises(ValueError, match="'host' or 'device'"):
        a.release("gpu")


@on_gpu
def test_release_of_a_view_leaves_the_rest_mirrored():
    x = counting(3072, 1024)
    a = on_device(x)
    a.download()
    a[0, 0] = a[-1, 0] = x[0, 0] = x[-1, 0] = -5
    with moves(up=4) as delta:
        a[:1024].release("host")
    assert (delta["host_bytes"], a.residency.host) == (-4 * MIB, 8 * MIB)
    with moves(down=4 * MIB):
        assert_same(a, x)


@on_gpu
def test_release_of_a_view_gives_back_the_whole_device_buffer():
    x = counting(3072, 1024)
    a = on_device(x)
    with moves(down=x.nbytes) as delta:
        a[:10].release("device")
    assert (delta["device_bytes"], a.residency) == (-x.nbytes, (x.nbytes, 0))
    assert_same(a, x)


@on_gpu
def test_large_copies_bypass_the_mirror():
    x = counting(1500, 1000)
    wide = np.zeros((1500, 1200), np.int32)
    with moves(up=x.nbytes, down=2 * x.nbytes) as delta:
        a = ca.from_numpy(x)
        assert_same(a, x)
        a.to_numpy(out=wide[:, 100:1100])
    assert delta["host_bytes"] == 0
    np.testing.assert_array_equal(wide[:, 100:1100], x)
    a[700, 7] = x[700, 7] = -1
    with moves(down=x.nbytes - 4):
        assert_same(a, x)


@on_gpu
def test_large_copy_of_a_partly_written_array():
    a = ca.empty(MIB, np.int32)
    a[1000:] = 1
    assert (a.to_numpy()[1000:] == 1).all()


RECTANGLES = {
    "narrow gaps": ((300, 400), np.s_[20:120, 30:230]),
    "wide gaps": ((300, 3000), np.s_[100:200, 1000:1200]),
    "small": ((300, 400), np.s_[20:24, 30:35]),
    "large": ((1100, 2000), np.s_[50:1050, 100:800]),
    "column": ((9000, 40), np.s_[:, 7:8]),
    "box": ((30, 50, 60), np.s_[5:25, 10:30, 20:40]),
}


@on_gpu
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("shape", "key"), RECTANGLES.values(), ids=RECTANGLES)
def test_rectangles_move_only_their_bytes(shape, key, order):
    x = counting(*shape).copy(order)
    a = on_device(x)
    extents = x[key].shape
    host = -counting(*(extent + 11 for extent in extents))
    place = tuple(slice(4, 4 + extent) for extent in extents)
    with moves(up=x[key].nbytes):
        a[key] = host[place]
        a.upload()
    a.release("host")
    x[key] = host[place]
    result = np.zeros_like(host)
    with moves(down=x[key].nbytes) as delta:
        a[key].to_numpy(out=result[place])
    assert delta["host_bytes"] == 0 or x[key].nbytes < 64 * KIB
    host_block = host[place].copy()
    host[...] = 0
    host[place] = host_block
    np.testing.assert_array_equal(result, host)
    assert_same(a, x)


@on_gpu
def test_a_host_write_nearby_does_not_bring_the_gaps_along():
    x = counting(1000, 500)
    a = on_device(x)
    a[500, 3] = x[500, 3] = -1
    with moves(up=4, down=4000):
        assert_same(a[:, 3], x[:, 3])


def test_block_of_the_wrong_shape_copies_nothing():
    x, host = counting(30, 40), np.ones((8, 9), np.int32)
    a = on_device(x)
    with pytest.raises(ValueError, match=r"\(8, ?9\).*\(8, ?10\)"):
        a[:8, :10] = host
    with moves(), pytest.raises(ValueError, match=r"\(8, ?10\).*\(8, ?9\)"):
        a[:8, :10].to_numpy(out=host)
    assert (host == 1).all()
    assert_same(a, x)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["i4", ">i4", "f8"])
def test_to_numpy_fills_any_array(layout, dtype):
    x = counting(6, 7)
    out = LAYOUTS[layout](np, np.zeros(x.shape, dtype))
    assert on_device(x).to_numpy(out=out) is out
    np.testing.assert_array_equal(out, x)


def test_to_numpy_refuses_bad_targets():
    a = ca.ones(3)
    with pytest.raises(TypeError, match=r"float64.*int64"):
        a.to_numpy(out=np.zeros(3, int))
    with pytest.raises(TypeError, match="NumPy array"):
        a.to_numpy(out=[0, 0, 0])
    with pytest.raises(ValueError, match="read-only"):
        a.to_numpy(out=np.broadcast_to(0.0, 3))


def test_split_complex_data_stays_column_major():
    real, imag = (np.asfortranarray(sample((20, 30, 10), seed=seed)) for seed in (0, 1))
    z = ca.make_complex(ca.from_numpy(real), ca.from_numpy(imag))
    z.imag *= 2
    z.real[3] = 0
    real[3] = 0
    assert z.flags.f_contiguous
    assert_same(z, real + 2j * imag, exact=True)
    assert (z * z).to_numpy().flags.f_contiguous


@on_gpu
def test_planes_move_alone():
    x = np.asfortranarray(sample((100, 80), np.complex128))
    z = on_device(x)
    plane = np.empty(x.shape, order="F")
    with moves(up=plane.nbytes, down=plane.nbytes):
        z.imag.to_numpy(out=plane)
        z.real = plane
        z.upload()
    assert_same(z, x.imag * (1 + 1j), exact=True)


@pytest.mark.devices("cuda")
def test_small_work_stays_on_the_mirror():
    x = sample((50, 60))
    a = ca.from_numpy(x)
    with moves() as delta:
        for row in range(1, 50):
            a[row] += 0.5 * a[row - 1]
            a[row, 0] = a[row, 1:3].sum()
            x[row] += 0.5 * x[row - 1]
            x[row, 0] = x[row, 1:3].sum()
        assert_same(a, x, exact=True)
    assert delta["device_bytes"] == 0


@on_gpu
def test_scattered_host_writes_keep_a_mirror_partial():
    x = counting(MIB)
    a = on_device(x)
    with stats_delta() as delta:
        for position in range(0, 40_000, 2):
            a[position] = -1
    assert delta["bytes_to_host"] == 0
    x[:40_000:2] = -1
    assert_same(a, x)


def random_key(rng, shape):
    def part(extent):
        start = rng.randrange(extent)
        stop = rng.randrange(start, extent) + 1
        return rng.choice([slice(None), slice(start, stop), slice(start, stop, 3)])

    return tuple(map(part, shape))


@pytest.mark.parametrize("shape", [(40, 50), (30, 3000), (1050, 2000)], ids=str)
@pytest.mark.filterwarnings("ignore::cudarray.PerformanceWarning")
@pytest.mark.parametrize("seed", range(2))
def test_nobody_sees_a_stale_byte(shape, seed):
    rng = random.Random(seed)
    x = counting(*shape)
    a = ca.from_numpy(x)
    exports = []
    for step in range(150):
        key = random_key(rng, shape)
        element = tuple(map(rng.randrange, shape))
        match rng.choice(["add", "set", "item", "move", "release", "export", "poke", "read"]):
            case "add":
                a[key] += 1
                x[key] += 1
            case "set":
                a[key] = x[key] = step - x[key]
            case "item":
                a[element] = x[element] = step
            case "move":
                rng.choice([a[key].upload, a[key].download])()
            case "release":
                a[key].release("device" if exports else rng.choice(["host", "host", "device"]))
            case "export":
                exports = [*exports, (key, np.asarray(a[key]))] if rng.random() < 0.5 else []
            case "poke":
                for i in range(len(exports)):
                    exports[i][1][0] = x[exports[i][0]][0] = -step
            case "read":
                assert a[element] == x[element]
                assert np.array_equal(a[key].to_numpy(), x[key])
        assert all(np.array_equal(view, x[place]) for place, view in exports)
    assert np.array_equal((a + 0).to_numpy(), x)


@pytest.mark.devices("cuda")
def test_a_widely_scattered_write_stays_where_the_array_is():
    on_host, on_both = (ca.from_numpy(np.zeros((600, 1024))) for _ in range(2))
    on_host.release("device")
    on_both.upload()
    on_both.download()
    for a in on_host, on_both:
        a[:, 1] = 7
    assert on_host.residency == (on_host.nbytes, 0)
    assert on_both.residency.device == on_both.nbytes
    assert on_host.sum() == on_both.sum() == 7 * 600


@pytest.mark.devices("cuda")
@pytest.mark.parametrize("is_uploaded", [False, True])
def test_many_small_arrays_share_a_launch_if_they_need_no_upload(is_uploaded):
    x = np.arange(1000.0)
    shared, *many = (ca.from_numpy(x + i) for i in range(17))
    for a in [shared, *many] if is_uploaded else []:
        a.upload()
    with moves():
        sums = [a + shared for a in many]
        ca.synchronize()
    assert sums[3].residency == ((0, x.nbytes) if is_uploaded else (x.nbytes, 0))
    assert_same(sums[3], 2 * x + 4)
