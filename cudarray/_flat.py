"""`ndarray.flat`."""

from typing import Any

import numpy as np

from cudarray import _core
from cudarray._core import asarray, generic, ndarray
from cudarray._repeating import resize
from cudarray._shapes import flatten
from cudarray._tools import is_number

__all__ = ["flatiter"]


def _is_wrapped(key: Any) -> bool:
    """Whether the key is a tuple of one index. Raises if it has more axes."""
    adds_axis = key is None or isinstance(key, (bool, np.bool_))
    if adds_axis or (type(key) is tuple and (len(key) != 1 or type(key[0]) is tuple)):
        raise IndexError(f"a flat iterator has one axis, and cannot take the index {key}")
    return type(key) is tuple


class flatiter(_core.flat_elements):
    """The elements of an array in row-major order, to iterate over, index and assign."""

    __module__ = "cudarray"
    __slots__ = ()

    @property
    def coords(self) -> tuple[int, ...]:
        """The index in `base` of the next element."""
        offset, inner_first = self.index, []
        for extent in reversed(self.base.shape[1:]):
            offset, position = divmod(offset, extent or 1)
            inner_first.append(position)
        return (offset, *reversed(inner_first)) if self.base.ndim else ()

    def copy(self) -> ndarray:
        """The elements as a new vector."""
        return flatten(self.base)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.base.reshape(self.base.size), dtype, copy=copy)

    def _get_several(self, key: Any) -> Any:
        """For any key but an integer."""
        if _is_wrapped(key):
            return self[key[0]]
        return self.base.reshape(self.base.size)[key].copy()

    def _set_several(self, key: Any, value: Any) -> None:
        if _is_wrapped(key):
            self[key[0]] = value
            return
        base = self.base
        vector = base.reshape(base.size)
        if not is_number(value):
            value = asarray(value, base.dtype, base.device)
            if value.size == 0:
                return
            value = value.reshape(()) if value.size == 1 else resize(value, vector[key].shape)
        vector[key] = value
        if not vector._shares_storage(base):
            base[...] = vector.reshape(base.shape)

    def __eq__(self, other: object) -> Any:
        return self.copy() == other

    def __ne__(self, other: object) -> Any:
        return self.copy() != other

    def __lt__(self, other: Any) -> Any:
        return self.copy() < other

    def __le__(self, other: Any) -> Any:
        return self.copy() <= other

    def __gt__(self, other: Any) -> Any:
        return self.copy() > other

    def __ge__(self, other: Any) -> Any:
        return self.copy() >= other

    __hash__ = None  # type: ignore[assignment]


def _set_flat(self: ndarray, value: Any) -> None:
    flatiter(self)[:] = value


generic.flat = property(flatiter, _set_flat, doc=flatiter.__doc__)  # type: ignore[assignment,method-assign]
