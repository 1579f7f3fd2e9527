"""Routes calls: NumPy's protocols to native functions, and what is not native to the fallback.

A function is native if the package, or the matching submodule, defines its name.
"""

import functools
import importlib
import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from cudarray import _core
from cudarray._core import generic, ndarray, scalar, ufunc
from cudarray._fallback import fallback, falling_back
from cudarray._tools import deliver, device_of, is_supported, method

SUBMODULES = ("fft", "lib", "linalg", "random", "special")

_COUNTERPARTS = {
    "numpy": "cudarray",
    "numpy.fft": "cudarray.fft",
    "numpy.lib.stride_tricks": "cudarray.lib.stride_tricks",
    "numpy.linalg": "cudarray.linalg",
    "scipy.special": "cudarray.special",
}


_NOT_GIVEN = vars(np)["_NoValue"]  # NumPy's default, which libraries that wrap it pass on
_UFUNC_KEYWORDS = {"out", "where", "casting", "order", "dtype", "subok", "signature", "sig"}
_FAMILIAR = {ndarray, scalar, np.ndarray, np.float64, np.float32, np.int64, int, float, type(None)}


@functools.lru_cache(maxsize=1024)
def native_version(function: Any) -> Any:
    """Our version of a function or ufunc of NumPy's or SciPy's, or None.

    The extension is told of it, and makes later plain calls by itself.
    """
    name = function.__name__
    for theirs, ours in _COUNTERPARTS.items():
        if theirs in sys.modules and vars(sys.modules[theirs]).get(name) is function:
            native: Any = vars(importlib.import_module(ours)).get(name)
            if native is function:  # it reads only shapes and dtypes
                native = function._implementation
            if native is not None:
                _core.natives[function] = native
            return native
    return None


def _any_overrides(kinds: Collection[type], protocol: str) -> bool:
    """Whether one is another library's array, which gets to decide what a call means."""
    numpys = getattr(np.ndarray, protocol)
    for kind in kinds:
        if not issubclass(kind, generic) and getattr(kind, protocol, numpys) is not numpys:
            return True
    return False


def _unfamiliar_types(inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> set[type]:
    values = (*inputs, *kwargs.get("out", ()), kwargs.get("where")) if kwargs else inputs
    return set(map(type, values)) - _FAMILIAR


def _of_pandas(kinds: set[type]) -> set[type]:
    """pandas declines most ufuncs if an operand is ours, so it must be given NumPy's arrays."""
    return {kind for kind in kinds if hasattr(kind, "__pandas_priority__")}


def _any_wraps_results(kinds: set[type]) -> bool:
    """Whether one is a NumPy subclass, such as a masked array, that only NumPy can handle."""
    return any(issubclass(kind, np.ndarray) and kind is not np.memmap for kind in kinds)


def _call_native(native: Callable[..., Any], args: Any, kwargs: dict[str, Any], device: Any) -> Any:
    """An `out` of NumPy's is filled by way of one of ours."""
    kwargs = {name: value for name, value in kwargs.items() if value is not _NOT_GIVEN}
    out = kwargs.get("out")
    if not isinstance(out, np.ndarray):
        return native(*args, **kwargs)
    if "where" in kwargs:
        staged = _core.asarray(out, None, device)
    else:
        staged = _core.empty(out.shape, out.dtype.newbyteorder("="), "C", device)
    native(*args, **{**kwargs, "out": staged})
    return deliver(staged, out)


@method(generic)
def _route_function(
    self: generic, function: Any, types: Collection[type], args: Any, kwargs: dict[str, Any]
) -> Any:
    if _any_overrides(types, "__array_function__"):
        return NotImplemented
    native = native_version(function)
    if native is None:
        return fallback(function, *args, **kwargs)
    try:
        return _call_native(native, args, kwargs, self.device) if kwargs else native(*args)
    except _core.UnsupportedError:
        pass
    return fallback(function, *args, **kwargs)


@method(generic)
def _route_ufunc(self: generic, function: np.ufunc, how: str, *inputs: Any, **kwargs: Any) -> Any:
    others = _unfamiliar_types(inputs, kwargs)
    native = getattr(native_version(function), how, None)
    if others and _any_overrides(others, "__array_ufunc__"):
        if _any_overrides(others - _of_pandas(others), "__array_ufunc__"):
            return NotImplemented
        native = None
    if how != "__call__":  # NumPy repeats these among the inputs
        kwargs.pop("array", None)
        kwargs.pop("indices", None)
    if len(kwargs.get("out", ())) == 1:
        (kwargs["out"],) = kwargs["out"]
    if native is not None and not (others and _any_wraps_results(others)):
        try:
            return _call_native(native, inputs, kwargs, self.device) if kwargs else native(*inputs)
        except _core.UnsupportedError:
            pass
    return fallback(getattr(function, how), *inputs, **kwargs)


def _call_ufunc(function: ufunc, args: tuple[Any, ...], kwargs: dict[str, Any] | None) -> Any:
    """The calls that the extension does not finish by itself."""
    options = dict(kwargs or {})
    for name in options.keys() - _UFUNC_KEYWORDS:
        raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
    if len(args) > function.nin:
        if "out" in options:
            raise TypeError(f"{function.__name__} got out both by position and by keyword")
        args, options["out"] = args[: function.nin], args[function.nin :]
    out = options.pop("out", None)
    if type(out) is tuple:
        if len(out) != 1:
            raise ValueError(f"{function.__name__} has one output, but out holds {len(out)}")
        (out,) = out
    others = _unfamiliar_types((*args, out), options)
    if _any_overrides(others, "__array_ufunc__") or _any_wraps_results(others):
        return function._numpy(*args, out=out, **options)

    options.pop("subok", None)  # there are no subclasses to keep
    order = options.pop("order", "K")
    is_numpy_out = isinstance(out, np.ndarray)
    has_signature = "signature" in options or "sig" in options
    if has_signature or (is_numpy_out and not is_supported(out.dtype)):
        return fallback(function._numpy, *args, out=out, order=order, **options)

    device = device_of(*args, out)
    inputs = [_core.asarray(x, None, device) if isinstance(x, np.ndarray) else x for x in args]
    if is_numpy_out or type(out) is ndarray:
        return _call_native(function, inputs, {**options, "out": out}, device)
    if out is not None and out is not ...:
        raise TypeError(f"out must be an array, not {type(out).__name__}")
    result = function(*inputs, **options)
    if result.ndim == 0:
        return result if out is None else _core.asarray(result)
    return result.astype(result.dtype, order, copy=False)


@method(generic)
def _update_with_foreign(self: generic, name: str, other: Any) -> Any:
    """An operator such as `+=`, which writes to this array whatever library the operand is of."""
    return getattr(np, name)(self, other, out=self)


def _method_by_fallback(name: str) -> Callable[..., Any]:
    def call(a: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(a, name)(*args, **kwargs)

    call.__name__, call.__qualname__ = name, f"ndarray.{name}"
    call.__doc__ = f"NumPy's `{name}`, run on a host copy."
    return falling_back(call)


for _name in ("byteswap", "getfield", "setfield"):
    setattr(generic, _name, _method_by_fallback(_name))
_core.set_hook("call_ufunc", _call_ufunc)
_core.set_hook("fall_back", lambda function, args, kwargs: fallback(function, *args, **kwargs))
