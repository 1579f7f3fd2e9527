"""Times every call of benchmarks/calls.py against CuPy on the GPU, or NumPy on the CPU device.

A sample runs from the call until its results, which are kept, are computed. A row holds the best
sample of each library, and a hole where a library lacks or refuses the call. At the first size,
`xp.f(a)` is timed as `np.f(a)` too.
"""

import argparse
import contextlib
import functools
import importlib
import math
import multiprocessing
import re
import statistics
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.calls import CALLS, DERIVED, DRAWN, OPERANDS
from benchmarks.peers import PEERS, has_gpu

SPECIAL = {"cudarray": "cudarray.special", "CuPy": "cupyx.scipy.special", "NumPy": "scipy.special"}
DISPATCHERS = (np.ufunc, type(np.sum))  # what NumPy hands over to the array
SECONDS_EACH = 0.004  # samples are taken until they add up to this
MOST_SAMPLES = 15
MOST_TURNS = 3  # the libraries take turns, so that a slow spell of the machine meets both
MOST_PROCESSES = 14  # each holds its own operands on the GPU
SLOW_SECONDS = 0.05  # a call that takes longer gets one sample, and any other at least two


def extents(n: int) -> dict[str, int]:
    rows = math.isqrt(n * 9 // 10) | 1
    return {
        "n": n,
        "rows": rows,
        "columns": n // rows,
        "side": round(2 * n ** (1 / 3)),  # of a matrix whose factorisation grows as n does
        "smooth": 10 ** int(math.log10(n)),  # a length with small prime factors
    }


@functools.cache
def drawn(name: str, n: int) -> np.ndarray:
    draw = np.random.default_rng(list(name.encode()))
    return eval(DRAWN[name], {"np": np, "draw": draw, **extents(n)})


def names_in(call: str) -> list[str]:
    return re.findall(r"(?<![.\w])\w+", call)


class Bench:
    """One library with its operands of one size, each made at its first use."""

    def __init__(self, library: str, n: int) -> None:
        self.library = library
        self.peer = PEERS[library][1]()
        self.names: dict[str, Any] = {"xp": self.peer.xp, "np": np, **extents(n)}

    def prepare(self, call: str) -> Callable[[], Any]:
        """A function that makes the call, waits, and returns the results."""
        for name in names_in(call):
            if name not in self.names:
                self.provide(name)
        try:
            code = compile(call, call, "eval")
        except SyntaxError:  # an assignment
            code = compile(call, call, "exec")
        names, wait = self.names, self.peer.wait

        def run() -> Any:
            results = eval(code, names)
            wait(results)
            return results

        return run

    def provide(self, name: str) -> None:
        if name in DRAWN:
            self.names[name] = self.peer.upload(drawn(name, self.names["n"]))
        elif name in DERIVED:
            self.names[name] = self.prepare(DERIVED[name])()
        elif name == "special":
            self.names[name] = importlib.import_module(SPECIAL[self.library])


bench = functools.cache(Bench)


def wants_another_sample(times: list[float]) -> bool:
    allowed = SECONDS_EACH if len(times) > 1 else SLOW_SECONDS
    return len(times) < MOST_SAMPLES and sum(times) < allowed


def microseconds(library: str, n: int, call: str, clock: Callable[[], float]) -> float:
    """The best time, or NaN if the call fails."""
    try:
        run = bench(library, n).prepare(call)
        run()
    except Exception as error:
        if library == "cudarray":
            print(f"{call} fails at {n}: {error!r}", flush=True)
        return math.nan
    times: list[float] = []
    while wants_another_sample(times):
        start = clock()
        results = run()
        times.append(clock() - start)
        del results
    return 1e6 * min(times)


def run_once(task: tuple[str, list[str], list[int]]) -> str:
    call, libraries, sizes = task
    for library in libraries:
        for n in sizes:
            with contextlib.suppress(Exception):  # the timing reports it
                bench(library, n).prepare(call)()
    return call


def warm_caches(
    calls: list[str], libraries: list[str], sizes: list[int], seconds: float
) -> set[str]:
    """Fills the kernel caches on disk, on many cores. Returns the calls that finished."""
    deadline = time.monotonic() + seconds
    for name in DRAWN:
        for n in sizes:
            drawn(name, n)  # for the processes to inherit
    finished = set()
    processes = min(multiprocessing.cpu_count(), MOST_PROCESSES)
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        results = pool.imap_unordered(run_once, [(call, libraries, sizes) for call in calls])
        with contextlib.suppress(multiprocessing.TimeoutError):
            for _ in calls:
                finished.add(results.next(max(0, deadline - time.monotonic())))
    print(f"{len(finished)} of {len(calls)} calls compiled ahead", flush=True)
    return finished


@dataclass(frozen=True)
class Row:
    call: str
    n: int
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def __str__(self) -> str:
        return f"{self.ratio:8.2f}x {self.ours:11.1f} {self.theirs:11.1f} {self.n:9}  {self.call}"


def through_numpy(call: str) -> list[str]:
    """`xp.f(a)` as `np.f(a)`, if NumPy has the function and hands it over to the array."""
    match = re.match(r"xp\.([\w.]+)\(", call)
    if not match or OPERANDS.keys().isdisjoint(names_in(call)):
        return []
    function = functools.reduce(lambda at, name: getattr(at, name, None), match[1].split("."), np)
    dispatches = isinstance(getattr(function, "__self__", function), DISPATCHERS)
    return ["np" + call.removeprefix("xp")] if dispatches else []


def time_call(call: str, n: int, peer: str, clock: Callable[[], float]) -> Row:
    turns = []
    for _ in range(MOST_TURNS):
        turns.append([microseconds(name, n, call, clock) for name in ("cudarray", peer)])
        if not sum(turns[-1]) < 1e6 * SLOW_SECONDS:  # or it is a hole
            break
    ours, theirs = np.min(turns, axis=0)
    return Row(call, n, ours, theirs)


def time_calls(
    calls: list[str], sizes: list[int], peer: str, clock: Callable[[], float]
) -> Iterable[Row]:
    for call in calls:
        jobs = [(call, n) for n in sizes] + [(each, sizes[0]) for each in through_numpy(call)]
        for each, n in jobs:
            yield time_call(each, n, peer, clock)


def report(rows: list[Row], peer: str, count: int) -> None:
    for n in sorted({row.n for row in rows}):
        of_size = [row for row in rows if row.n == n]
        timed = sorted((row for row in of_size if row.ratio > 0), key=lambda row: row.ratio)
        print(f"\n{'ratio':>9} {'cudarray us':>11} {peer + ' us':>11} {'n':>9}")
        print(*timed[:count], sep="\n")
        mean = statistics.geometric_mean([row.ratio for row in timed] or [math.nan])
        print(f"{mean:8.2f}x geometric mean of {len(timed)}; {len(of_size) - len(timed)} holes")


def resident_bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition(f"{field}:")[2].split()[0])


def bytes_needed(n: int, call: str) -> int:
    """The rise in the process's peak memory, plus the device memory that the results hold."""
    ours = bench("cudarray", n)
    run = ours.prepare(call)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_bytes("VmRSS") + ours.peer.xp.stats()["device_bytes"]
    _results = run()
    return resident_bytes("VmHWM") + ours.peer.xp.stats()["device_bytes"] - before


def check_growth(calls: list[str], n: int, clock: Callable[[], float]) -> None:
    """Prints the calls whose time or memory grows by over 30 times when the job grows by 10."""
    for call in calls:
        before, after = (microseconds("cudarray", size, call, clock) for size in (n // 10, n))
        if math.isnan(before + after):
            continue
        # Less than two arrays' worth can come from memory that the allocator had kept.
        least, most = (max(bytes_needed(size, call), 16 * size) for size in (n // 10, n))
        if after > 30 * before or most > 30 * least:
            print(f"time {after / before:6.1f}x, memory {most / least:6.1f}x  {call}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.sweep", description=__doc__)
    add = parser.add_argument
    add("--only", default="", help="the calls that this regular expression finds")
    add("--sizes", nargs="+", default=["1e3", "1e7"])
    add("--peer", choices=["CuPy", "NumPy"], help="if not the one for the default device")
    add("--warm", type=float, metavar="SECONDS", help="first compile in parallel for this long")
    add("--cpu-time", action="store_true", help="instead of wall time, for a busy machine")
    add("--growth", action="store_true", help="compare the last size with a tenth of it instead")
    add("--worst", type=int, default=20, help="how many rows to print for each size")
    add("--out", type=Path, default=Path("build/sweep.txt"), help="for all the rows")
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    calls = [call for call in CALLS if re.search(options.only, call)]
    sizes = [int(float(size)) for size in options.sizes]
    clock = time.process_time if options.cpu_time else time.perf_counter
    if options.warm:  # before anything starts CUDA, which does not survive a fork
        ready = warm_caches(calls, ["cudarray", options.peer or "CuPy"], sizes, options.warm)
        calls.sort(key=lambda call: call not in ready)
    if options.growth:
        check_growth(calls, sizes[-1], clock)
        return

    peer = options.peer or ("CuPy" if has_gpu() else "NumPy")
    rows = []
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with options.out.open("w") as file, contextlib.suppress(KeyboardInterrupt):
        for row in time_calls(calls, sizes, peer, clock):
            print(row, file=file, flush=True)
            rows.append(row)
    report(rows, peer, options.worst)


if __name__ == "__main__":
    main()
