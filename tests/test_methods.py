"""The methods and attributes that the package adds to arrays and scalars."""

import io
import math
import numbers

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import assert_same, bodies, check, sample, sweep

FLAGS = ["C", "F", "WRITEABLE", "ALIGNED", "FNC", "FORC"]


def assign(target, key, value):
    target[key] = value


@bodies(
    lambda xp, a: [a.tolist(), a[0, 0].tolist(), [a.tobytes(order) for order in "CFA"]],
    lambda xp, a: [a[0, 0].tobytes(), a[:0].tobytes(), a[::-1, ::2].tobytes(), a.T.tobytes("A")],
    lambda xp, a: [[b.flags[key] for key in FLAGS] for b in (a, a.T, a[:1], a[:, 0], a[0, 0])],
    lambda xp, a: [a[1, 1] in a, 1234 in a, a[0] in a],
    lambda xp, a: [a.fill(1), a[1].fill(a[0, 0])],
    lambda xp, a: [a.flat[5], a.flat[-1], a.flat[2:9:3], a.flat[...], len(a.flat), list(a.T.flat)],
    lambda xp, a: [a.T.flat[[[0, 7]]], assign(a.T.flat, [1, 5, 9], [1, 0]), xp.where(a > 0)],
    lambda xp, a: [a.flat.copy(), a.flat == a[0, 0], xp.array(a.flat), list(a[0, 0].flat)],
    lambda xp, a: [assign(a.flat, 7, 1), assign(a.T.flat, slice(1, None, 2), [0, 1, 1, 0])],
    lambda xp, a: [setattr(a, "flat", a[0, :3]), assign(a.flat, slice(None), [])],
    lambda xp, a: [a[0, 0].real, a[0, 0].imag, a[0, 0].T, a[0, 0].copy(), a[0, 0].reshape(1, 1)],
    lambda xp, a: [a[0, 0].conjugate(), a[0, 0].clip(0, 1), xp.isscalar(a[0, 0]), xp.isscalar(a)],
    lambda xp, a: [round(a[0, 0]), round(a[0, 0], 1), math.floor(a[0, 0].real)],
    lambda xp, a: a[0, 0].is_integer() if a.dtype.kind in "iuf" else None,
    lambda xp, a: [xp.astype(a, np.complex64), xp.astype(a, a.dtype, copy=False) is a],
    lambda xp, a: [xp.result_type(a, 1.0), xp.can_cast(a, np.float32), np.result_type(a, a[0, 0])],
)
def test_matches_numpy(body, device):
    sweep(body, device, (3, 4), exact=True)


@bodies(
    lambda xp, a: a.flat[12],
    lambda xp, a: a.flat[0, 0],
    lambda xp, a: assign(a.flat, -13, 0),
    lambda xp, a: assign(xp.broadcast_to(a, (2, 3, 4)).flat, slice(None), 0),
    lambda xp, a: a.fill([1, 2]),
    lambda xp, a: [a.setflags(write=False), a.fill(0)],
    lambda xp, a: [setattr(a.flags, "writeable", False), assign(a[0], 0, 0)],
    lambda xp, a: a.flags["nonsense"],
    lambda xp, a: iter(a[0, 0]),
    lambda xp, a: a.to_device("tpu"),
    lambda xp, a: a.__array_namespace__(api_version="2020.1"),
)
def test_bad_input(body):
    check(body, sample((3, 4)), raises=Exception)


def test_a_flat_iterator_knows_its_place():
    def body(xp, a):
        flat = a.flat
        return [(next(flat), flat.index, flat.coords) for _ in range(5)]

    check(body, sample((2, 3)), raises=False)


def test_a_scalar_is_a_number():
    total = ca.arange(4).sum()
    assert isinstance(total, numbers.Real)
    assert np.isscalar(total)
    assert (total.numerator, total.bit_count(), math.trunc(total / 4)) == (6, 2, 1)
    assert not hasattr(total / 4, "numerator")


def test_residency_and_devices(device):
    a = ca.arange(10_000.0) + 1
    a.download()
    assert a[:10].residency.host == 80
    assert a.to_device(device) is a
    assert a.to_device("cpu").device == a.sum().to_device("cpu").device == "cpu"
    assert_same(a.to_device("cpu"), np.arange(10_000.0) + 1)


def test_numpy_gets_a_live_view_or_a_copy():
    a = ca.zeros(3)
    view, copy = a.__array__(), a.__array__(copy=True)
    view[0] = 1
    assert (a.tolist(), copy.tolist()) == ([1, 0, 0], [0, 0, 0])
    with pytest.raises(ValueError):
        a.__array__(int, copy=False)
    assert ca.to_numpy(a, out=copy) is copy
    assert copy.tolist() == ca.to_numpy([1, 0, 0]).tolist()


def test_array_api_inspection(device):
    a = ca.zeros(2, np.float32)
    assert a.__array_namespace__() is a[0].__array_namespace__(api_version="2025.12") is ca
    assert type(ca.finfo(a).eps) is float
    assert (ca.finfo(a).eps, ca.finfo(np.complex64).dtype) == (2.0**-23, np.float32)
    assert ca.iinfo(a.astype(np.int8)).min == -128
    ours, numpys = ca.__array_namespace_info__(), np.__array_namespace_info__()
    assert ours.default_device() == device
    assert device in ours.devices()
    assert ours.default_dtypes() == numpys.default_dtypes()
    for kind in (None, "integral", ("bool", "real floating")):
        assert ours.dtypes(kind=kind) == numpys.dtypes(kind=kind)


@pytest.mark.parametrize(("writer", "reader"), [(np, ca), (ca, np), (ca, ca)])
def test_files_pass_both_ways(writer, reader, tmp_path):
    x = np.asfortranarray(sample((3, 4), np.float32))
    writer.save(tmp_path / "one.npy", writer.array(x))
    writer.savez(tmp_path / "two.npz", x=writer.array(x), name=np.array("text"))
    writer.savetxt(tmp_path / "text", writer.array(x))
    with reader.load(tmp_path / "two.npz") as archive:
        assert sorted(archive) == ["name", "x"]
        assert archive["name"] == "text"
        loaded = [reader.load(tmp_path / "one.npy"), archive["x"]]
    assert loaded[0].flags.f_contiguous
    for array in (*loaded, reader.loadtxt(tmp_path / "text", np.float32)):
        assert type(array) is reader.ndarray
        assert array.tolist() == x.tolist()


def test_a_mapped_file_sees_writes(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros(3))
    ca.load(tmp_path / "a.npy", mmap_mode="r+")[1] = 5
    assert np.load(tmp_path / "a.npy").tolist() == [0, 5, 0]


def test_frombuffer_shares_what_can_change():
    memory = bytearray(4)
    a = ca.frombuffer(memory, np.uint8, offset=1)
    a += 2
    assert memory == b"\0\2\2\2"
    check(lambda xp: xp.frombuffer(b"\0\1\0\2", ">i2"), raises=False)
    check(lambda xp: xp.frombuffer(b"ab", np.uint8).fill(0), raises=ValueError)
    assert io.BytesIO(a.data).read() == b"\2\2\2"


@pytest.mark.parametrize("order", "CFA")
def test_the_bytes_of_a_large_array(order):
    def bytes_of(xp, a):
        return [view.tobytes(order) for view in (a, a.T, a.T[::-1, ::2], a + 1)]

    check(bytes_of, sample((300, 300)), raises=False)
