"""Runs NumPy's own functions on cudarray arrays.

`fallback` is for what has no native version: it works on host copies, is counted, and warns.
`on_host` is for what the CPU device leaves to NumPy by design, and works on the arrays' own memory.
"""

import functools
import importlib
import sys
import warnings
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any

import numpy as np

from cudarray import _core
from cudarray._core import generic, ndarray, scalar
from cudarray._tools import is_supported


class FallbackWarning(RuntimeWarning):
    """A function has no native version, so NumPy ran it on host copies of the arrays."""

    __module__ = "cudarray"


calls: dict[str, int] = {}  # how often each function has fallen back


def map_nested(change: Callable[[Any], Any], value: Any) -> Any:
    """Applies `change` to everything inside nested lists, tuples and dicts."""
    kind = type(value)
    if kind is list or kind is tuple:
        return kind([map_nested(change, item) for item in value])
    if kind is dict:
        return {key: map_nested(change, item) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return kind(*[map_nested(change, item) for item in value])
    return change(value)


def host_copy(value: Any) -> Any:
    """A NumPy array or scalar for one of ours. Anything else is returned as it is."""
    if isinstance(value, generic):
        return value.to_numpy()[()] if type(value) is scalar else value.to_numpy()
    return value


def from_host(value: Any, device: str | None) -> Any:
    """One of ours for a NumPy array or scalar. Anything else is returned as it is."""
    if type(value) is np.ndarray and is_supported(value.dtype):
        return _core.asarray(value, None, device)
    if isinstance(value, np.generic) and is_supported(value.dtype):
        return _core.asarray(value, None, device)[()]
    return value


def _host_view(value: Any) -> Any:
    return np.asarray(value) if type(value) is ndarray else host_copy(value)


def on_host(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls `function` on the memory of CPU arrays, which it may write, and returns CPU arrays."""
    args, kwargs = map_nested(_host_view, (args, kwargs))
    in_use: set[int] = set()  # the ids of objects whose memory is not there for the taking
    map_nested(lambda value: in_use.add(id(value)), (args, kwargs))

    def take(value: Any) -> Any:
        if type(value) is np.ndarray and id(value) not in in_use and is_supported(value.dtype):
            in_use.add(id(value))
            taken = _core.take_over(value)
            if taken is not None:
                return taken
        return from_host(value, "cpu")

    return map_nested(take, function(*args, **kwargs))


class _HostCopies:
    """The NumPy arrays that stand in for ours during one call."""

    def __init__(self) -> None:
        self.device: str | None = None
        self._copies: dict[int, np.ndarray[Any, Any]] = {}  # by the id of the original
        self._originals: dict[int, ndarray] = {}  # by the id of the copy

    def lend(self, value: Any) -> Any:
        if isinstance(value, generic):
            self.device = self.device or value.device
        if type(value) is not ndarray:
            return host_copy(value)
        if id(value) not in self._copies:
            copy = self._copies[id(value)] = value.to_numpy()
            copy.flags.writeable = value._writeable
            self._originals[id(copy)] = value
        return self._copies[id(value)]

    def take_back(self, value: Any) -> ndarray | None:
        """If `value` is one of the copies, writes it to its original, and returns that."""
        original = self._originals.get(id(value))
        if original is not None and original._writeable:
            original[...] = value
        return original


def _is_in_package(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] == "cudarray"


def _count_and_warn(name: str) -> None:
    if name not in calls:
        frame: FrameType | None = sys._getframe()
        level = 1
        while frame is not None and _is_in_package(frame):
            frame, level = frame.f_back, level + 1
        message = f"{name} has no native version here, so NumPy runs it on the host"
        warnings.warn(message, FallbackWarning, stacklevel=level)
    calls[name] = calls.get(name, 0) + 1


def _name_of(function: Any) -> str:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return owner.__name__ + f".{function.__name__}".removesuffix(".__call__")
    module = getattr(function, "__module__", None) or ""
    prefix = module.removeprefix("numpy.") + "." if module.startswith("numpy.") else ""
    return prefix + str(getattr(function, "__qualname__", None) or function.__name__)


def fallback(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls NumPy's `function` on host copies, and returns arrays on the operands' device.

    NumPy's functions write to `out`, or return the arrays that they wrote to, or return nothing
    and write to their first argument. Those are the copies that are written back.
    """
    _count_and_warn(_name_of(function))
    copies = _HostCopies()
    args, kwargs = map_nested(copies.lend, (args, kwargs))
    result = function(*args, **kwargs)
    if result is None:
        for target in args[:1] or kwargs.values():
            copies.take_back(target)
        return None
    out = kwargs.get("out")
    outputs = out if type(out) is tuple else (out,)
    written = {id(output): copies.take_back(output) for output in outputs}

    def restore(value: Any) -> Any:
        original = written[id(value)] if id(value) in written else copies.take_back(value)
        if original is not None:
            return original
        return value if id(value) in written else from_host(value, copies.device)

    return map_nested(restore, result)


def falling_back(function: Callable[..., Any], module: str = "cudarray") -> Callable[..., Any]:
    """A function with the name and documentation of NumPy's, which takes the fallback."""

    @functools.wraps(function, updated=())
    def run(*args: Any, **kwargs: Any) -> Any:
        return fallback(function, *args, **kwargs)

    run.__module__ = module  # where pickle looks for it
    return run


def module_getattr(
    module: str, counterpart: str, submodules: Collection[str] = ()
) -> Callable[[str], Any]:
    """The `__getattr__` of `module`: its lazy `submodules`, then the module `counterpart`."""

    @functools.cache
    def find(name: str) -> Any:
        if name in submodules:
            return importlib.import_module(f"{module}.{name}")
        numpys = importlib.import_module(counterpart)
        if name.startswith("_") or not hasattr(numpys, name):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        value = getattr(numpys, name)
        is_function = callable(value) and not isinstance(value, type)
        return falling_back(value, module) if is_function else value

    return find
