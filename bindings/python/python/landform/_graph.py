"""A graph: the description of a terrain."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import FilePath, Group, to_array, to_image


@dataclass(frozen=True)
class Extent:
    """The rectangle in which a graph's terrain lies."""

    min: tuple[float, float]
    """The least x and z."""
    max: tuple[float, float]
    """The greatest x and z."""
    cell: float
    """The metres between samples."""


class Graph:
    """A checked graph with its assets, params and seed. Make one with `load`, `parse` or `template`.

    A graph never changes: `replace` gives another. A pickled graph holds its assets, so it can go to another machine.
    Pickling reads their files again, and fails if they have changed.
    """

    def __init__(self, native: _native.Graph) -> None:
        if not isinstance(native, _native.Graph):
            raise TypeError("make a graph with Graph.load(path), Graph.parse(text) or Graph.template(name)")
        self._native = native

    @staticmethod
    def load(
        path: FilePath,
        *,
        images: Mapping[str, ArrayLike] | None = None,
        files: Mapping[str, bytes] | None = None,
        asset_root: FilePath | None = None,
    ) -> Graph:
        """Read a TOML or JSON graph. Its assets' paths are relative to it.

        Args:
            path: The graph's file.
            images: Arrays of two dimensions, by the names of image assets. One that the graph declares needs no
                `path`. One that it does not declare starts at the origin, with pixels of 1 m.
            files: The bytes of assets' files, by their paths as the graph writes them.
            asset_root: A folder outside which no asset is read. Use it for graphs from strangers.

        Raises:
            GraphError: The graph, or one of its assets, is wrong.
            OSError: The graph's file cannot be read.
        """
        return Graph(_native.Graph.load(path, _asset_group(images, files, asset_root)))

    @staticmethod
    def parse(
        text: str,
        *,
        name: str = "graph",
        images: Mapping[str, ArrayLike] | None = None,
        files: Mapping[str, bytes] | None = None,
        asset_root: FilePath | None = None,
    ) -> Graph:
        """Read a graph from text, as `load` does from a file. Errors call it `name`.

        Its assets' paths are relative to the current folder.
        """
        return Graph(_native.Graph.parse(name, text, _asset_group(images, files, asset_root)))

    @staticmethod
    def template(name: str) -> Graph:
        """Give one of the starter graphs of `landform new`, such as "alpine", "island" or "valley"."""
        return Graph.parse(_native.Graph.template_text(name), name=name)

    def replace(self, *, seed: int | None = None, params: Mapping[str, ArrayLike] | None = None) -> Graph:
        """Give this graph with another seed, or other values for some of its params."""
        native = self._native
        if params:
            values = {name: to_array(name, value, np.float64).ravel().tolist() for name, value in params.items()}
            native = native.with_params(values)
        if seed is not None:
            native = native.with_seed(seed)
        return Graph(native)

    @property
    def source(self) -> str:
        """The graph's text."""
        return self._native.source()

    @property
    def seed(self) -> int:
        """The current seed."""
        return self._native.seed()

    @property
    def params(self) -> dict[str, float | tuple[float, ...]]:
        """A copy of the params' current values, in the file's order."""
        return {name: value[0] if len(value) == 1 else tuple(value) for name, value in self._native.params()}

    @property
    def nodes(self) -> list[str]:
        """The names of the nodes."""
        return self._native.nodes()

    @property
    def layers(self) -> list[str]:
        """The names of the surface's layers."""
        return self._native.layers()

    @property
    def scatter_layers(self) -> list[str]:
        """The names of the scatter layers."""
        return self._native.scatter_layers()

    @property
    def extent(self) -> Extent | None:
        """Where the terrain lies, if the graph has an `[extent]`."""
        extent = self._native.extent()
        return None if extent is None else Extent(*extent)

    def __repr__(self) -> str:
        return f"<landform.Graph {self._native.name()!r} with seed {self.seed}>"

    def __reduce__(self) -> tuple[Callable[..., Graph], tuple[Any, ...]]:
        native = self._native
        return _unpickle, (native.name(), self.source, native.asset_bytes(), self.seed, self.params)


def native_graph(graph: Graph) -> _native.Graph:
    if not isinstance(graph, Graph):
        raise TypeError(f"this needs a Graph, as from Graph.load(path), not {type(graph).__name__}")
    return graph._native


def _unpickle(name: str, text: str, files: dict[str, bytes], seed: int, params: dict[str, ArrayLike]) -> Graph:
    """Stored pickles call this, so its module, its name and its arguments must not change."""
    return Graph.parse(text, name=name, files=files).replace(seed=seed, params=params)


def _asset_group(
    images: Mapping[str, ArrayLike] | None, files: Mapping[str, bytes] | None, asset_root: FilePath | None
) -> Group:
    arrays = {name: to_image(f"the image {name!r}", image) for name, image in (images or {}).items()}
    return {"images": arrays, "files": dict(files or {}), "asset_root": asset_root}
