"""The sweep's table of calls is complete, and every call in it runs."""

import re
from importlib import import_module

import numpy as np
import pytest

import cudarray as ca
from benchmarks import sweep
from benchmarks.calls import CALLS, expand
from docs.make_coverage import is_native

pytestmark = pytest.mark.devices("cpu")

# They use files, share or place memory, describe things, or change settings.
NOT_COMPUTING = """
    default_rng download dump dumps explain from_dlpack from_numpy frombuffer fromfile genfromtxt
    get_bit_generator get_include get_state iinfo isscalar load loadtxt release resolve_dtypes save
    savetxt savez savez_compressed seed set_bit_generator set_memory_limit set_state setflags spawn
    stats synchronize to_device to_numpy tofile upload
"""

# Each with the pattern of what precedes its members in a call.
OWNERS = [
    (ca, r"xp\."),
    (ca.fft, r"fft\."),
    (ca.linalg, r"linalg\."),
    (ca.random, r"random\."),
    (ca.special, r"special\."),
    (ca.lib.stride_tricks, r"stride_tricks\."),
    (ca.ndarray, r"(?<!xp)(?<!linalg)\."),
    (ca.ufunc, r"add\."),
    (ca.random.Generator, r"rng\."),
]


@pytest.mark.parametrize(("owner", "prefix"), OWNERS)
def test_no_function_is_missing(owner, prefix):
    called = set(re.findall(prefix + r"(\w+)", "\n".join(CALLS))) | set(NOT_COMPUTING.split())
    public = [name for name in getattr(owner, "__all__", dir(owner)) if not name.startswith("_")]
    members = {name: getattr(owner, name) for name in public}
    covered = [members[name] for name in called & members.keys()]
    missing = [
        name
        for name, member in members.items()
        if callable(member) and not isinstance(member, type) and is_native(member)
        if member is not vars(np).get(name) and member not in covered
    ]
    assert missing == []


@pytest.mark.parametrize("path", ["", ".fft", ".linalg", ".lib.stride_tricks"])
def test_no_function_is_missing_as_numpys(path):
    ours, numpys = import_module(f"cudarray{path}"), import_module(f"numpy{path}")
    calls = "\n".join(each for call in CALLS for each in sweep.through_numpy(call))
    called = re.findall(rf"np{path}\.(\w+)\(", calls) + NOT_COMPUTING.split()
    covered = [getattr(numpys, name, None) for name in called]
    missing = [
        name
        for name in ours.__all__
        if isinstance(function := getattr(numpys, name, None), sweep.DISPATCHERS)
        if function is not getattr(ours, name) and function not in covered
    ]
    assert missing == []


def test_every_call_runs_natively():
    bench = sweep.Bench("cudarray", 1000)
    before = ca.stats()["fallbacks"]
    for call in CALLS:
        for each in [call, *sweep.through_numpy(call)]:
            bench.prepare(each)()
    assert ca.stats()["fallbacks"] == before


def test_choices_are_expanded():
    assert expand("{f,g}({a, b,'i,j'})") == ["f(a, b)", "f('i,j')", "g(a, b)", "g('i,j')"]
