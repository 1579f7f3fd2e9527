"""Methods that carry an array's values to Python, or compare them with its objects."""

import operator
import types
from typing import Any, NamedTuple

import numpy as np

from cudarray._core import asarray, full, generic, ndarray
from cudarray._fallback import fallback, host_copy, on_host
from cudarray._tools import attribute, method, scalar_if_0d

_DEAR_TO_COPY = 1 << 18  # bytes


class Residency(NamedTuple):
    """How many of a view's bytes are valid on each side."""

    host: int
    device: int


@attribute(ndarray)
def residency(self: ndarray) -> Residency:
    """How many of this view's bytes are valid on the host and on the device."""
    return Residency(*self._residency())


@attribute(ndarray)
def data(self: ndarray) -> memoryview:
    """A live view of the mirror."""
    return memoryview(self)


@method(generic)
def tolist(self: generic) -> Any:
    """The elements as nested lists of Python's numbers."""
    return self.to_numpy().tolist()


@method(generic)
def tobytes(self: generic, order: Any = "C") -> bytes:
    """The bytes of the elements, in the given order."""
    if self.device == "cpu" and self.nbytes >= _DEAR_TO_COPY:
        result: bytes = on_host(np.ndarray.tobytes, self, order)
        return result
    if order in ("A", "a"):  # the copy may be contiguous where this view is not
        order = "F" if asarray(self)._is_contiguous("F") else "C"
    return self.to_numpy().tobytes(order)


@method(generic)
def tofile(self: generic, fid: Any, /, sep: str = "", format: str = "%s") -> None:
    """Writes the elements to a file, as bytes or as text."""
    self.to_numpy().tofile(fid, sep, format)


@method(ndarray, "__contains__")
def _contains(self: ndarray, value: Any) -> bool:
    return bool(np.any(self == value))


def _defines_equality(value: Any) -> bool:
    return any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])


@method(generic)
def _compare_to_object(self: generic, other: Any, asks_equal: int) -> Any:
    """`==` or `!=` with something that is not made of numbers, such as None."""
    compare = operator.eq if asks_equal else operator.ne
    if other is None or isinstance(other, (str, bytes)) or not _defines_equality(other):
        return scalar_if_0d(full(self.shape, not asks_equal, bool, "C", self.device))
    return fallback(compare, self, other) if self.ndim else compare(host_copy(self), other)


ndarray.__class_getitem__ = classmethod(types.GenericAlias)  # type: ignore[assignment,method-assign]
