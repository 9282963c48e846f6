"""Time a 4096 by 4096 heightmap from Python and from Rust, and two maps on two threads. It fails if a target is missed.

python heightmap.py PATH_OF_THE_EXAMPLE_time_heightmap GRAPH
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import landform

SIDE = 4096
RUNS = 31
MAX_RATIO_TO_RUST = 1.1
MAX_RATIO_OF_TWO_TO_ONE = 1.5


def seconds_for(job: Callable[[], object]) -> float:
    """Time a job, but not the freeing of its result."""
    started = time.perf_counter()
    _result = job()
    return time.perf_counter() - started


def ratio(name: str, measured: Callable[[], float], baseline: Callable[[], float]) -> float:
    """Print the median times of two jobs. They take turns, so that a busy moment slows both."""
    pairs = [(measured(), baseline()) for _ in range(RUNS)]
    first = statistics.median(seconds for seconds, _ in pairs)
    second = statistics.median(seconds for _, seconds in pairs)
    print(f"{name}: {1000 * first:.1f} ms against {1000 * second:.1f} ms, or {first / second:.2f} times")
    return first / second


def against_rust(program: str, path: str) -> float:
    terrain = landform.Generator(landform.Graph.load(path), "cpu")
    with subprocess.Popen([program, path, str(SIDE)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as rust:

        def in_rust() -> float:
            assert rust.stdin and rust.stdout
            rust.stdin.write(b"\n")
            return float(rust.stdout.readline())

        return ratio("Python against Rust", lambda: seconds_for(lambda: terrain.heightmap(SIDE)), in_rust)


def two_against_one(path: str) -> float:
    """Each generator has one thread, so two maps need only take longer than one if the GIL keeps them apart."""
    terrains = [landform.Generator(landform.Graph.load(path), "cpu", seed=seed, threads=1) for seed in range(2)]
    with ThreadPoolExecutor(2) as threads:

        def make(count: int) -> float:
            return seconds_for(lambda: list(threads.map(lambda terrain: terrain.heightmap(SIDE), terrains[:count])))

        return ratio("Two maps on two threads against one map", lambda: make(2), lambda: make(1))


if __name__ == "__main__":
    _, rust_program, graph_path = sys.argv
    is_as_fast = against_rust(rust_program, graph_path) <= MAX_RATIO_TO_RUST
    is_parallel = two_against_one(graph_path) <= MAX_RATIO_OF_TWO_TO_ONE
    sys.exit(0 if is_as_fast and is_parallel else 1)
