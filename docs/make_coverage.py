"""Rewrites coverage.md: python -m docs.make_coverage"""

import textwrap
from pathlib import Path
from typing import Any

import cudarray as ca

PAGE = Path(__file__).with_name("coverage.md")
INTRODUCTION = """\
# Coverage

These names are native on both devices. Call them as `ca.f(a)` or as `np.f(a)`. Names such as
`float32` and `result_type`, which read no elements, are NumPy's own objects.

**Any other function of NumPy's takes the fallback.** NumPy runs it on host copies, and the results
come back as cudarray arrays. It warns once with `FallbackWarning` and counts in
`ca.stats()["fallbacks"]`. So do [a few rare arguments](differences.md#arguments-that-fall-back) of
native functions. To find every fallback in a program, make the warning an error:
`warnings.simplefilter("error", ca.FallbackWarning)`.

NumPy's other classes and submodules, such as `vectorize` and `ma`, are passed on unchanged. They
may compute on the host and return NumPy's arrays, with no warning.

`python -m docs.make_coverage` writes this page."""

MODULES = [ca, ca.fft, ca.lib.stride_tricks, ca.linalg, ca.random, ca.special]
CLASSES = [ca.ndarray, ca.ufunc, ca.random.Generator]


def is_native(member: Any) -> bool:
    """False for a function that only wraps NumPy's in the fallback."""
    is_wrapper = hasattr(member, "__wrapped__") and hasattr(member, "__code__")
    return not (is_wrapper and "fallback" in member.__code__.co_names)


def section(title: str, owner: object, names: list[str]) -> str:
    public = [name for name in sorted(names, key=str.lower) if not name.startswith("_")]
    native = [f"`{name}`" for name in public if is_native(getattr(owner, name))]
    return f"## {title}\n\n{textwrap.fill(' '.join(native), 100)}"


def page() -> str:
    sections = [section(module.__name__, module, module.__all__) for module in MODULES]
    sections += [section(f"Members of {kind.__name__}", kind, dir(kind)) for kind in CLASSES]
    return "\n\n".join([INTRODUCTION, *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
