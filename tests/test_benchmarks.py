"""The command behind the README's figures."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.programs import CASES


@pytest.mark.devices("cpu")
def test_without_a_gpu_the_programs_are_timed_against_numpy(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks", "--sizes", "1e4", "--out", tmp_path],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"CUDARRAY_DEVICE": "cpu"},
        text=True,
    )
    assert "disagree" not in printed
    times = json.loads((tmp_path / "times.json").read_text())
    names = [program.name for program in CASES]
    timed = {library: list(by_size["1e4"]) for library, by_size in times.items()}
    assert timed == {"cudarray": names, "NumPy": names}
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")
