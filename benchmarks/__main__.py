"""Times benchmarks/programs.py on cudarray and on the GPU libraries that are installed, or NumPy.

A sample runs from the first call until the results are computed, with the inputs already on the
device. The table shows medians in microseconds, and each peer's results must agree with cudarray's.
"""

import argparse
import importlib.util
import json
import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.chart import Times, draw
from benchmarks.peers import PEERS, Peer, has_gpu
from benchmarks.programs import CASES, Program

SECONDS_EACH = 0.05
FEWEST_SAMPLES = 5

# By size and program. Each library runs in a process of its own, which inherits these.
inputs: dict[tuple[str, str], tuple[np.ndarray, ...]] = {}


def measure(peer: Peer, program: Program, size: str) -> tuple[float, list[np.ndarray]]:
    """The median time, and a few thousand elements of each result."""
    run = peer.prepare(lambda *arrays: program.step(peer.xp, *arrays), program.steps)
    originals = [peer.upload(host) for host in inputs[size, program.name]]

    def sample() -> tuple[float, Any]:
        arrays = [peer.copy(array) for array in originals] if program.steps > 1 else originals
        peer.wait(arrays)
        start = time.perf_counter()
        results = run(*arrays)
        peer.wait(results)
        return time.perf_counter() - start, results

    flat = [result.reshape(-1) for result in sample()[1]]
    excerpts = [peer.download(values[:: len(values) // 2999 + 1]) for values in flat]
    del flat
    times: list[float] = []
    while len(times) < FEWEST_SAMPLES or sum(times) < SECONDS_EACH:
        times.append(sample()[0])
    return 1e6 * statistics.median(times), excerpts


def measure_all(name: str) -> dict[tuple[str, str], tuple[float, list[np.ndarray]]]:
    peer = PEERS[name][1]()
    programs = {program.name: program for program in CASES}
    return {(size, each): measure(peer, programs[each], size) for size, each in inputs}


def in_child(function: Callable[..., Any], *arguments: Any) -> Any:
    """CUDA does not survive a fork, so this process never starts it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        return process.submit(function, *arguments).result()


def default_libraries(installed: list[str]) -> list[str]:
    on_gpu = [name for name in installed if name != "NumPy"]
    return on_gpu if len(on_gpu) > 1 and in_child(has_gpu) else ["cudarray", "NumPy"]


def time_libraries(names: list[str]) -> Times:
    times: Times = {}
    expected = {}
    for name in names:
        print(f"timing {name}", flush=True)
        rows = in_child(measure_all, name)
        for (size, program), (microseconds, excerpts) in rows.items():
            times.setdefault(name, {}).setdefault(size, {})[program] = round(microseconds, 1)
            firsts = expected.setdefault((size, program), excerpts)
            for ours, theirs in zip(firsts, excerpts, strict=True):
                tolerance = 1e-3 if ours.dtype == np.float32 else 1e-9
                if not np.allclose(ours, theirs, tolerance, tolerance):
                    print(f"{name} and {names[0]} disagree on {program} at {size}")
    return times


def report(times: Times) -> None:
    ours, *_ = times.values()
    for size, own in ours.items():
        print(f"\n{size + ' elements':20}" + "".join(f"{name:>15}" for name in times))
        for program in own:
            cells = (f"{peer[size][program]:15.1f}" for peer in times.values())
            print(f"{program:20}" + "".join(cells))
        ratios = ([peer[size][each] / own[each] for each in own] for peer in times.values())
        means = (f"{statistics.geometric_mean(each):14.2f}x" for each in ratios)
        print(f"{'geometric mean':20}" + "".join(means))


def main() -> None:
    installed = [name for name, (package, _) in PEERS.items() if importlib.util.find_spec(package)]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--libraries", nargs="+", choices=installed)
    parser.add_argument("--sizes", nargs="+", default=["1e4", "1e6", "3e7"])
    parser.add_argument("--only", default="", help="the programs whose names contain this")
    parser.add_argument("--out", type=Path, default=Path("build"), help="for the times and chart")
    options = parser.parse_args()
    libraries = options.libraries or default_libraries(installed)

    with ThreadPoolExecutor() as threads:
        made = {
            (size, program.name): threads.submit(
                program.make, np.random.default_rng(0), int(float(size))
            )
            for size in options.sizes
            for program in CASES
            if options.only in program.name
        }
    inputs.update({key: future.result() for key, future in made.items()})
    times = time_libraries(libraries)
    report(times)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "times.json").write_text(json.dumps(times, indent=1))
    draw(times, options.out / "speed.png")


if __name__ == "__main__":
    main()
