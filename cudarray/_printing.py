"""repr, str and format. NumPy formats the elements, and only those that it shows are fetched."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cudarray import _core
from cudarray._core import generic, ndarray
from cudarray._fallback import host_copy
from cudarray._tools import method

_PREFIX = "array("


def _is_abridged(a: generic) -> bool:
    options = np.get_printoptions()
    edge = options["edgeitems"]
    return a.size > options["threshold"] and edge > 0 and max(a.shape, default=0) > 2 * edge


def _edges(a: ndarray) -> NDArray[Any]:
    """A small NumPy array that, once abridged, prints as `a` does."""
    edge = np.get_printoptions()["edgeitems"]
    shape: list[int] = []
    strides: list[int] = []
    for extent, stride in zip(a.shape, a.strides, strict=True):
        if extent > 2 * edge:
            shape += (2, edge)
            strides += ((extent - edge) * stride, stride)
        else:
            shape.append(extent)
            strides.append(stride)
    shown = _core.as_strided(a, shape, strides).to_numpy()
    shown = shown.reshape([min(extent, 2 * edge) for extent in a.shape])
    for axis, extent in enumerate(a.shape):
        if extent > 2 * edge:
            # An element is repeated, to stand for all that is left out.
            shown = shown.take([*range(edge + 1), *range(edge, 2 * edge)], axis)
    return shown


@method(generic, "__str__")
def _str(self: Any) -> str:
    if not _is_abridged(self):
        return str(host_copy(self))
    return np.array2string(_edges(self), threshold=0)


@method(generic, "__repr__")
def _repr_or_reason(self: Any) -> str:
    """Error reports call this. If it raised, a worker would die and multiprocessing.Pool hang."""
    try:
        return _repr(self)
    except _core.CudaError as error:
        return f"<{self.dtype} values of shape {self.shape} that cannot be read: {error}>"


def _repr(self: Any) -> str:
    options = np.get_printoptions()
    if not _is_abridged(self) or options.get("override_repr"):
        return repr(host_copy(self))
    text = _PREFIX + np.array2string(
        _edges(self), separator=", ", prefix=_PREFIX, suffix=")", threshold=0
    )
    # NumPy decides whether to name the shape and dtype, for a stand-in that takes no memory.
    stand_in = np.broadcast_to(np.zeros((), self.dtype), self.shape)
    with np.printoptions(edgeitems=1, formatter={"all": str}):  # its elements are of no account
        details = repr(stand_in).rpartition("]")[2].lstrip(", \n")
    if details == ")":
        return text + details
    last_line = text.rpartition("\n")[2]
    fits = len(f"{last_line}, {details}") <= options["linewidth"]
    return text + (", " if fits else ",\n" + " " * len(_PREFIX)) + details


@method(generic, "__format__")
def _format(self: generic, specification: str) -> str:
    if self.ndim == 0:
        return format(host_copy(self), specification)
    if specification:
        raise TypeError(f"an array of shape {self.shape} takes no format specification")
    return str(self)
