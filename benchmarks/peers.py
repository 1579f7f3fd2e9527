"""The libraries that are compared, each behind the same few operations."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Step = Callable[..., tuple[Any, ...]]


def looped(step: Step, steps: int) -> Step:
    def run(*arrays: Any) -> tuple[Any, ...]:
        for _ in range(steps):
            arrays = step(*arrays)
        return arrays

    return run


@dataclass(frozen=True)
class Peer:
    xp: Any
    upload: Callable[[np.ndarray], Any]
    download: Callable[[Any], np.ndarray]
    copy: Callable[[Any], Any]  # to new memory on the device
    wait: Callable[[Any], object]  # until these arrays are computed
    prepare: Callable[[Step, int], Step] = looped


def open_cudarray() -> Peer:
    import cudarray as ca

    def upload(host: np.ndarray) -> Any:
        array = ca.from_numpy(host)
        array.upload()
        return array

    return Peer(ca, upload, ca.to_numpy, ca.positive, lambda _: ca.synchronize())


def has_gpu() -> bool:
    return open_cudarray().xp.empty(0).device == "cuda"


def open_numpy() -> Peer:
    return Peer(np, np.array, np.asarray, np.array, lambda _: None)


def open_cupy() -> Peer:
    import cupy

    stream = cupy.cuda.get_current_stream()
    return Peer(cupy, cupy.asarray, cupy.asnumpy, cupy.copy, lambda _: stream.synchronize())


def open_torch(prepare: Callable[[Step, int], Step] = looped) -> Peer:
    import torch

    return Peer(
        torch,
        lambda host: torch.as_tensor(host, device="cuda"),
        lambda tensor: tensor.numpy(force=True),
        torch.clone,
        lambda _: torch.cuda.synchronize(),
        prepare,
    )


def open_torch_compile() -> Peer:
    import torch

    def prepare(step: Step, steps: int) -> Step:
        torch.compiler.reset()
        return looped(torch.compile(step, dynamic=False), steps)

    return open_torch(prepare)


def open_jax() -> Peer:
    """The whole loop is one compiled function, which may reuse the memory of its inputs."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", True)

    def prepare(step: Step, steps: int) -> Step:
        return jax.jit(looped(step, steps), donate_argnums=range(3) if steps > 1 else ())

    xp = jax.numpy
    return Peer(xp, xp.asarray, np.asarray, xp.copy, jax.block_until_ready, prepare)


# By name: the package that must be installed, and how to open it.
PEERS = {
    "cudarray": ("cudarray", open_cudarray),
    "CuPy": ("cupy", open_cupy),
    "PyTorch": ("torch", open_torch),
    "torch.compile": ("torch", open_torch_compile),
    "jax.jit": ("jax", open_jax),
    "NumPy": ("numpy", open_numpy),
}
