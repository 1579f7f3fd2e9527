"""Views with other axes."""

import numpy as np
import pytest

import cudarray as ca
from tests.helpers import LAYOUTS, bodies, check, sample, stats_delta, sweep


@bodies(
    lambda xp, a: [xp.reshape(a, (4, -1)), xp.reshape(a, 24, order="F")],
    lambda xp, a: [xp.ravel(a, order) for order in "CFAK"],
    lambda xp, a: [a.transpose(1, 2, 0).flatten(order) for order in "CFAK"],
    lambda xp, a: [xp.transpose(a), xp.permute_dims(a, (1, 0, -1)), a.mT, a.swapaxes(0, -1)],
    lambda xp, a: [xp.moveaxis(a, 0, -1), xp.moveaxis(a, (0, 1), (2, 0))],
    lambda xp, a: [xp.rollaxis(a, 2), xp.rollaxis(a, 0, 3), xp.rollaxis(a, 0, -1)],
    lambda xp, a: [a[:1, :, :1].squeeze(), xp.squeeze(a[:1, :1], -2), a[:1, :1, :1].squeeze()],
    lambda xp, a: [xp.moveaxis(a, [2, 0], [1, 2]), xp.moveaxis(a, [], []), xp.squeeze([[1, 2]])],
    lambda xp, a: [a.diagonal(k, 2, 0) for k in (-9, -3, 1, 2)],
    lambda xp, a: [xp.expand_dims(a, -1), xp.expand_dims(a, (0, 2)), xp.expand_dims(1.5, 0)],
    lambda xp, a: [xp.flip(a), xp.flip(a, (0, -1)), xp.fliplr(a), xp.flipud(a)],
    lambda xp, a: [xp.rot90(a, k, (2, 0)) for k in range(-1, 4)],
    lambda xp, a: [xp.broadcast_to(a[:, :1], (2, 2, 5, 4)), xp.broadcast_to(a[0, 0, 0], 0)],
    lambda xp, a: xp.broadcast_arrays(a[:, :1], a[0, :, :1], 2),
    lambda xp, a: [f(a, a[0], a[0, 0], 3) for f in (xp.atleast_1d, xp.atleast_2d, xp.atleast_3d)],
    lambda xp, a: [xp.split(a, 2, -1), xp.split(a, [1, 9], 1), xp.array_split(a, 3, 2)],
    lambda xp, a: [xp.hsplit(a, 3), xp.hsplit(a[0, 0], 2), xp.vsplit(a, 2), xp.dsplit(a, [3, 1])],
    lambda xp, a: [xp.unstack(a, axis=1), xp.unstack(a[0, 0])],
    lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, (2, 2, 2), (2, 1, 2)),
    lambda xp, a: xp.lib.stride_tricks.as_strided(a, (2, 3), a.strides[-1:] * 2),
    lambda xp, a: [xp.shape(a), xp.ndim(a), xp.size(a), xp.size(a, 1), xp.iscomplexobj(a)],
    lambda xp, a: [xp.ravel(a[:0]), xp.flip(a[:, :0]), a[0, 0, 0].ravel(), a[0, 0, 0].squeeze()],
)
def test_matches_numpy(body, device):
    sweep(body, device, (2, 3, 4), exact=True)


@bodies(
    lambda xp, a: xp.ravel(a, "X"),
    lambda xp, a: a[0].mT,
    lambda xp, a: a.swapaxes(0, 2),
    lambda xp, a: xp.moveaxis(a, (0, 1), 0),
    lambda xp, a: xp.moveaxis(a, (0, 0), (0, 1)),
    lambda xp, a: xp.squeeze(a, 0),
    lambda xp, a: a.diagonal(0, 1, -1),
    lambda xp, a: xp.broadcast_to(a[0, 0], (2**40, 2**40)),
    lambda xp, a: xp.expand_dims(a, 3),
    lambda xp, a: xp.fliplr(a[0]),
    lambda xp, a: xp.rot90(a, 1, (0, 0)),
    lambda xp, a: xp.broadcast_to(a, (3,)),
    lambda xp, a: xp.broadcast_to(a[:1], (-1, 3)),
    lambda xp, a: xp.broadcast_arrays(a, a.T),
    lambda xp, a: xp.broadcast_to(a, (2, 2, 3)).fill(0),
    lambda xp, a: xp.split(a, 2, 1),
    lambda xp, a: xp.array_split(a, 0),
    lambda xp, a: xp.dsplit(a, 1),
    lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, (3, 1)),
    lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, (1, 1)).fill(0),
)
def test_bad_input(body):
    check(body, sample((2, 3)), raises=ValueError)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.devices("cpu")
def test_views_and_copies_are_where_numpy_has_them(layout):
    def body(xp, a):
        results = [xp.ravel(a), a.ravel("K"), a.flatten(), xp.flip(a), xp.split(a, 2)[1], a.copy()]
        return [(xp.shares_memory(a, b), b.flags.c_contiguous, b.flags["W"]) for b in results]

    check(body, sample((2, 3)), layout=layout)


def test_overlap_is_exact_and_moves_nothing():
    a = ca.arange(10_000) + 1
    with stats_delta() as delta:
        assert ca.may_share_memory(a[::2], a[1::2])
        assert not ca.shares_memory(a[::2], a[1::2])
        assert np.shares_memory(a[::-2], a[1::2])
        assert not np.may_share_memory(a[:5], a[5:])
    assert delta["kernels"] == delta["bytes_to_host"] == 0
    assert ca.shares_memory(a, np.asarray(a))


def test_shared_memory_is_judged_as_by_numpy():
    def judge(xp, a):
        bytes_of = a.view(np.uint8)
        views = [a, a.T, a[::-1, 1], a[1:, ::2], a[2, 1, ...], a[:0], bytes_of[0, 7:9], a.copy()]
        return [
            (xp.shares_memory(x, y), xp.may_share_memory(x, y), xp.may_share_memory(x, y, -1))
            for x in views
            for y in views
        ]

    check(judge, sample((4, 5)), raises=False)


def test_arrays_that_borrow_the_same_memory_share_it():
    host = np.arange(10.0)
    whole, evens, odds = (ca.from_dlpack(part) for part in (host, host[::2], host[1::2]))
    assert ca.shares_memory(whole, odds)
    assert ca.may_share_memory(evens, odds)
    assert not ca.shares_memory(evens, odds)
    assert not ca.may_share_memory(whole, whole.copy())


def test_strides_cannot_leave_the_array():
    with pytest.raises(ValueError):
        ca.lib.stride_tricks.as_strided(ca.zeros(4), (5,), (8,))
