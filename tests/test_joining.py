"""Joining, repeating, rolling and padding."""

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import assert_same, bodies, check, sample, stats_delta, sweep

SLICE_MODES = ["edge", "wrap", "reflect", "symmetric"]


@bodies(
    lambda xp, a, b: [xp.concatenate([a, b[:1], a[:0]]), xp.concat((a, b), axis=-1)],
    lambda xp, a, b: xp.concatenate([a, b[0], [1.5]], axis=None),
    lambda xp, a, b: xp.concatenate([a, b] * 6, 1),
    lambda xp, a, b: xp.concatenate(a),
    lambda xp, a, b: xp.concatenate([a, b], dtype=np.complex64),
    lambda xp, a, b: xp.concatenate([b[1:], b[:1]], out=a),
    lambda xp, a, b: xp.concatenate([a, b]).flags.f_contiguous,
    lambda xp, a, b: [xp.stack([a, b], -1), xp.stack([a[0, 0], b[0, 0]])],
    lambda xp, a, b: [xp.hstack([a, b]), xp.hstack([a[0], 1]), xp.vstack([a, b[0]])],
    lambda xp, a, b: [xp.dstack([a, b]), xp.column_stack([a, b[:, 0]])],
    lambda xp, a, b: [xp.append(a, 7), xp.append(a, b, 1)],
    lambda xp, a, b: [
        xp.block([[a, b], [a[0], b[1]]]),
        xp.block([[[1]], [[a[0, 0]]]]),
        xp.block(a),
    ],
    lambda xp, a, b: [xp.r_[a[0], 0, 1:3, b[1]], xp.r_["1,2,0", a[0], b[0]], xp.r_[a[0], 2]],
    lambda xp, a, b: [xp.c_[a, b[:, 0]], xp.c_[0:1:3j, 1:4]],
    lambda xp, a, b: [xp.roll(a, 5), xp.roll(a, -1, 1), xp.roll(a, (1, 2, 7), (0, 1, 1))],
    lambda xp, a, b: [xp.roll(a[:0], 1, 0), xp.roll(a[0, 0], 1), xp.roll(a, 10**18, (0, 1))],
    lambda xp, a, b: [xp.tile(a, 2), xp.tile(a, (2, 1, 3)), xp.tile(a, 0), xp.tile(a[0, 0], ())],
    lambda xp, a, b: [a.repeat(2), xp.repeat(a, [3], 0), xp.repeat(a, 0, 1), a[0, 0].repeat(2)],
    lambda xp, a, b: [xp.repeat(a, [2, 0, 1], 0), a.repeat(xp.arange(12) % 3)],
    lambda xp, a, b: [xp.resize(a, (5, 3)), xp.resize(a, 2), xp.resize(a[:0], 2)],
    lambda xp, a, b: [xp.array([a, b]), xp.array([[a[0, 0], 1], (2.5, b[0, 1])])],
    lambda xp, a, b: xp.array([*a.flat]),
    lambda xp, a, b: [xp.pad(a, 1), xp.pad(a, ((0, 1), (2, 0)), constant_values=1.5)],
    lambda xp, a, b: xp.pad(a, (1, 2), constant_values=((1, 2), (3, 4))),
    lambda xp, a, b: [xp.pad(a[:0], 1), xp.pad(a[:0], ((0, 0), (1, 1)), "wrap")],
)
def test_matches_numpy(body, device):
    sweep(body, device, (3, 4), (3, 4), exact=True)


@pytest.mark.parametrize("mode", SLICE_MODES)
def test_pad_with_slices(mode, device):
    sweep(lambda xp, a: xp.pad(a, ((1, 2), (2, 1)), mode), device, (3, 4), exact=True)


@pytest.mark.devices("cpu")
@pytest.mark.parametrize("mode", SLICE_MODES)
@pytest.mark.parametrize("shape", [(1,), (2,), (3,), (5, 1), (2, 3, 4)])
def test_pad_wider_than_the_array(mode, shape):
    for widths in [(0, 0), (1, 0), (2, 3), (4, 5), (0, 13), (11, 7)]:
        check(lambda xp, a, widths: xp.pad(a, widths, mode), sample(shape), widths, raises=False)


def test_other_pad_modes_fall_back():
    check(lambda xp, a: xp.pad(a, 2, "reflect", reflect_type="odd"), sample(5), fallbacks=1)


@bodies(
    lambda xp, a: xp.concatenate([]),
    lambda xp, a: xp.concatenate([a, a.T]),
    lambda xp, a: xp.concatenate([a, a[0]]),
    lambda xp, a: xp.concatenate([a, a], 2),
    lambda xp, a: xp.concatenate([a[0, 0], a[0, 0]]),
    lambda xp, a: xp.concatenate([a, a], dtype=int),
    lambda xp, a: xp.concatenate([a, a], out=a),
    lambda xp, a: xp.concatenate(x for x in (a, a)),
    lambda xp, a: xp.stack([a, a[:1]]),
    lambda xp, a: xp.array([a, a[:1]]),
    lambda xp, a: xp.block([a, [a]]),
    lambda xp, a: xp.block([(a, a)]),
    lambda xp, a: xp.roll(a, 1, 2),
    lambda xp, a: xp.tile(a, -1),
    lambda xp, a: xp.repeat(a, -1),
    lambda xp, a: xp.repeat(a, [1, 2]),
    lambda xp, a: xp.pad(a, -1),
    lambda xp, a: xp.pad(a, 1.5),
    lambda xp, a: xp.pad(a, (1, 2, 3)),
    lambda xp, a: xp.pad(a[:0], 1, "edge"),
)
def test_bad_input(body):
    check(body, sample((2, 3)), raises=(TypeError, ValueError))


@bodies(
    lambda xp, a: xp.roll(a * 2, 1, 0) + xp.roll(a, -1, 1),
    lambda xp, a: xp.concatenate([a[5:] * 2, a[:5] + 1]) - a,
    lambda xp, a: xp.stack([a + 1, a * 2]) / 3,
    lambda xp, a: xp.pad(a * 2, 1) + 1,
    lambda xp, a: xp.pad(a * 2, ((0, 0), (1, 1)), "wrap") + 1,
    lambda xp, a: xp.pad(a, 1, "wrap") + 1,
    lambda xp, a: xp.pad(a, 2, "edge")[4:, 2:-2] - a,
    lambda xp, a: xp.diff(a, axis=0, prepend=0) * 2,
)
def test_fuses_into_one_kernel(body):
    x = sample((80, 90))
    a = ca.from_numpy(x)
    with stats_delta() as delta:
        assert_same(body(ca, a), body(np, x), exact=True)
    assert delta["kernels"] == 1


def test_a_list_of_arrays_is_stacked_where_they_are():
    a = ca.arange(10_000.0)
    with stats_delta() as delta:
        both = ca.array([a, a + 1])
        ca.synchronize()
    assert delta["bytes_to_host"] == 0
    assert both[1, 7] == 8


def pieces_of_every_kind(xp, a):
    """Stored, strided, unevenly strided, empty, broadcast and pending, and more than one batch."""
    kinds = [a, a[::-1, ::-1, ::-1], a[::-1], a.T.copy().T, xp.broadcast_to(a[0, 0, 0], a.shape)]
    return [*kinds, a + a] * 35


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_many_pieces(device, axis):
    def body(xp, a):
        pieces = pieces_of_every_kind(xp, a)
        empty = a.take([], axis)
        return [xp.concatenate([empty, *pieces, empty], axis), xp.stack(pieces, axis)]

    for dtype in np.uint8, np.float32, np.complex128:
        check(body, sample((3, 40, 11), dtype), exact=True)


def test_many_pieces_take_few_kernels():
    pieces = list(ca.from_numpy(sample((200, 5000))))
    with stats_delta() as delta:
        ca.concatenate(pieces).upload()
    assert delta["kernels"] == 3


def test_many_pieces_around_a_large_one():
    check(lambda xp, a: xp.concatenate([a[:3]] * 9 + [a, a + 1, a[:5]]), sample(600_000))


def test_many_pieces_keep_column_major_order():
    check(lambda xp, a: xp.concatenate([a.T] * 12, 1).strides, sample((3, 4)))
    check(lambda xp, a: xp.concatenate([a.T] * 12, 1), sample((3, 4)))


@pytest.mark.devices("cpu")
def test_a_stack_is_one_kernel_and_owns_its_memory():
    a = ca.from_numpy(sample((1, 5000)))
    stacked = ca.stack([a, a + 1, a * 2])
    assert stacked.base is None
    with stats_delta() as delta:
        assert_same(stacked * 2, np.stack([a.to_numpy(), a.to_numpy() + 1, a.to_numpy() * 2]) * 2)
    assert delta["kernels"] == 1


@pytest.mark.parametrize(
    "shift", [2.0, -1.5, True, 2**70 + 1, np.uint64(2**63 + 1), (1.0, -2.5), np.round([0.6, 3.2])]
)
@pytest.mark.parametrize("axis", [None, 1, (0, 1)])
def test_a_roll_takes_any_number_as_its_shift(shift, axis):
    check(lambda xp, a: xp.roll(a, shift, axis), sample((5, 7)))


@pytest.mark.parametrize("shift", [np.nan, [[1, 2]], None])
def test_a_roll_refuses_other_shifts(shift):
    check(lambda xp, a: xp.roll(a, shift), sample(5), raises=(ValueError, TypeError))
