"""Generated kernels compile with NVIDIA's NVRTC, which refuses things that the stand-in accepts."""

import re

import pytest

from tests.helpers import ROOT, run_module
from tests.standin import environment_with_standin, environment_without_standin

pytestmark = pytest.mark.devices("cuda-all")

# What marks each form of kernel in the generated source.
SKELETONS = {
    "packed accesses": r"sweep\.load\(.*sweep\.store\(",
    "single accesses": r"\[k\] = p\.p\d+\[",
    "transposing tiles": r"Sweep<I, 8,",
    "divided positions": r"\.peel\(",
    "rotation": r" >= 0;",
    "region": r"within\(",
    "64-bit indexes": r"using I = i64",
    "rows of a warp or less": r"Sweep<I, (2|4|8|16|32),.*merge_lanes",
    "rows of a block": r"Sweep<I, 256,.*merge_lanes",
    "columns": r"Sweep<I, 0,",
    "split rows": r"Meeting<",
    "several sweeps": r"sweep\.rewind\(\).*sweep\.rewind\(\)",
    "rows in registers": r"\A(?!.*rewind).*merge_lanes.*merge_lanes",
    "argmax": r"Extreme<",
    "variance": r"Deviance<",
}


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    settings = {
        "STANDIN_RECORD": str(folder),
        "CUDA_VISIBLE_DEVICES": "0",
        "CUDARRAY_CACHE_DIR": str(tmp_path_factory.mktemp("empty-cache")),
        "CUDARRAY_DEVICE": "cuda",
        "CUDARRAY_HOST_BELOW": "0",
    }
    run_module(environment_with_standin() | settings, "tests.standin.sample_programs")
    return folder


@pytest.fixture(scope="module")
def sources(recordings):
    return [path.read_text() for path in recordings.glob("*/source")]


def test_the_sample_has_every_operation(sources):
    on_both_sides = (ROOT / "cext/core/ops.h").read_text().partition("#define HOST_OPS")[0]
    declared = set(re.findall(r"X\((\w+), \d,", on_both_sides))
    assert "add" in declared
    assert declared - set(re.findall(r"ca::(\w+)", "".join(sources))) == set()


def test_the_sample_has_every_skeleton(sources):
    missing = [
        name
        for name, pattern in SKELETONS.items()
        if not any(re.search(pattern, source, re.DOTALL) for source in sources)
    ]
    assert missing == []


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_the_sample_compiles(recordings, sources, architecture):
    environment = environment_without_standin()
    report = run_module(environment, "tests.standin.recording", recordings, architecture)
    assert report.count("compiled") == len(sources)
