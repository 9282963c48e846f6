"""A generator: a graph, and the back end that evaluates it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Backend, backend_group
from ._graph import Graph, native_graph
from ._terrain import Terrain


class Generator(Terrain):
    """Makes terrain from a graph. Keep one for many jobs: it holds the device, the shaders and any erosion.

    It can be pickled, and used after a fork. Either way the copy starts its own back end.

    Args:
        graph: What to evaluate.
        backend: "auto" takes a hardware GPU if there is one, and else the CPU. "gpu" takes a software one too.
            "reference" is slow, plain float64, and defines the terrain.
        seed: Takes the place of the graph's.
        params: Take the place of some of the graph's.
        exact: Asks for the same bits on every GPU and CPU.
        adapter: A GPU's index, or a part of its name.
        threads: By default there is one for each core.
    """

    def __init__(
        self,
        graph: Graph,
        backend: Backend = "auto",
        *,
        seed: int | None = None,
        params: Mapping[str, ArrayLike] | None = None,
        exact: bool = False,
        adapter: str | int | None = None,
        threads: int | None = None,
    ) -> None:
        with_inputs = Graph(native_graph(graph)).replace(seed=seed, params=params)
        self._backend_group = backend_group(backend, adapter, exact, threads)
        self._native = _native.Generator(native_graph(with_inputs), self._backend_group)

    def _reader(self) -> _native.Generator:
        if self._native.is_inherited():
            self._native = _native.Generator(self._native.graph(), self._backend_group)
        return self._native

    def set_graph(self, graph: Graph) -> None:
        """Change to another graph, and keep the back end. Jobs that have started go on with the old one."""
        self._native = self._reader().with_graph(native_graph(graph))

    def set_param(self, name: str, value: ArrayLike) -> None:
        """Change a param: one number, or a vector's components. That needs no new shader."""
        self.set_graph(self.graph.replace(params={name: value}))

    def set_seed(self, seed: int) -> None:
        """Change the seed. That needs no new shader."""
        self.set_graph(self.graph.replace(seed=seed))

    def __repr__(self) -> str:
        return f"<landform.Generator of {self.graph!r} on the {self.backend}>"

    def __reduce__(self) -> tuple[Callable[..., Generator], tuple[Any, ...]]:
        return functools.partial(Generator, **self._backend_group), (self.graph,)
