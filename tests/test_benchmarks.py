"""The command behind the README's figures."""

import json
import os

import pytest

from benchmarks.programs import CASES
from tests.helpers import run_module


@pytest.mark.devices("cpu")
def test_without_a_gpu_the_programs_are_timed_against_numpy(tmp_path):
    on_cpu = os.environ | {"CUDARRAY_DEVICE": "cpu"}
    printed = run_module(on_cpu, "benchmarks", "--sizes", "1e4", "--out", tmp_path)
    assert "disagree" not in printed
    times = json.loads((tmp_path / "times.json").read_text())
    names = [program.name for program in CASES]
    timed = {library: list(by_size["1e4"]) for library, by_size in times.items()}
    assert timed == {"cudarray": names, "NumPy": names}
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")
