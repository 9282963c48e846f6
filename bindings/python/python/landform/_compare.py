"""Checks the GPU and the CPU against each other, and against the reference."""

import json

from numpy.typing import ArrayLike

from . import _native
from ._arguments import backend_group, region_group
from ._graph import Graph, native_graph
from ._results import Comparison


def compare(
    graph: Graph,
    min: ArrayLike = -32.0,
    max: ArrayLike = 32.0,
    *,
    voxel: float = 1.0,
    node: str = "density",
    tolerance: float = 1e-4,
    exact: bool = False,
    adapter: str | int | None = None,
    threads: int | None = None,
) -> Comparison:
    """Compare a node's values in a box on all three back ends, and for the density their meshes too.

    Args:
        graph: What to evaluate.
        min: The box's least corner.
        max: Its greatest corner.
        voxel: The metres between samples.
        node: The node to compare.
        tolerance: The largest error that passes, as a fraction of the spread of the values.
        exact: Asks that the GPU and the CPU match to the bit.
        adapter: A GPU's index, or a part of its name. A software one will do.
        threads: By default there is one for each core.

    Raises:
        RuntimeError: There is no adapter.
    """
    backend = backend_group("gpu", adapter, exact, threads)
    text, report = _native.compare(native_graph(graph), backend, region_group(min, max, voxel), node, tolerance)
    details = json.loads(report)
    return Comparison(ok=details["ok"], text=text, details=details)
