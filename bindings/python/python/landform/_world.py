"""A world: terrain that can be dug and built on."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from numpy.typing import ArrayLike

from . import _native
from ._arguments import MAX_MATERIAL, Backend, FilePath, Group, backend_group, to_vector, to_whole_number
from ._graph import Graph, native_graph
from ._shapes import Shape, native_brush
from ._terrain import Terrain


class World(Terrain):
    """A graph, and the edits that have been made to its ground. Make one with `in_memory`, `create` or `open`.

    An edit shows at once, but is safely in the file only after `flush` or `close`. Until then the file is locked for
    other writers. Use a `with` statement, as for a file.

    `backend`, `exact`, `adapter` and `threads` are those of a `Generator`.
    """

    def __init__(self, native: _native.World) -> None:
        if not isinstance(native, _native.World):
            raise TypeError("make a world with World.in_memory(graph), World.create(path, graph) or World.open(path)")
        self._native = native
        # Python does not promise to free an object at exit, but it does run this.
        weakref.finalize(self, _close_if_own, native, os.getpid())

    @staticmethod
    def in_memory(
        graph: Graph,
        voxel: float = 1.0,
        *,
        backend: Backend = "auto",
        exact: bool = False,
        adapter: str | int | None = None,
        threads: int | None = None,
    ) -> World:
        """Start a world that has no file. `voxel`, the metres between its samples, is fixed for good."""
        group = backend_group(backend, adapter, exact, threads)
        return World(_native.World.create(None, native_graph(graph), voxel, group))

    @staticmethod
    def create(
        path: FilePath,
        graph: Graph,
        voxel: float = 1.0,
        *,
        backend: Backend = "auto",
        exact: bool = False,
        adapter: str | int | None = None,
        threads: int | None = None,
    ) -> World:
        """Start a world in a new file, which holds the graph and its assets too. It never replaces a file."""
        group = backend_group(backend, adapter, exact, threads)
        return World(_native.World.create(path, native_graph(graph), voxel, group))

    @staticmethod
    def open(
        path: FilePath,
        *,
        backend: Backend = "auto",
        exact: bool = False,
        adapter: str | int | None = None,
        threads: int | None = None,
    ) -> World:
        """Open a world file."""
        return World(_native.World.open(path, backend_group(backend, adapter, exact, threads)))

    def _reader(self) -> _native.Generator:
        return self._native.snapshot()

    def _export_heightmap(self, arguments: Group) -> str:
        # Unlike a snapshot, the world can tell whether older files have the same edits.
        return self._native.export_heightmap(arguments)

    @property
    def revision(self) -> int:
        """The number of edits so far. Undos and redos count too."""
        return self._native.revision()

    @property
    def voxel(self) -> float:
        """The metres between samples."""
        return self._native.voxel()

    def dig(self, shape: Shape) -> None:
        """Fill a shape with air."""
        self._native.dig(native_brush(shape))

    def build(self, shape: Shape, material: int = 0) -> None:
        """Fill a shape with ground of a material, from 0 to 255."""
        self._native.build(native_brush(shape), to_whole_number("material", material, MAX_MATERIAL))

    def paint(self, shape: Shape, material: int) -> None:
        """Set the material within a shape."""
        self._native.paint(native_brush(shape), to_whole_number("material", material, MAX_MATERIAL))

    def smooth(self, shape: Shape, strength: float = 1.0) -> None:
        """Even out the ground within a shape. `strength` is from 0 to 1, and fades toward the rim."""
        self._native.smooth(native_brush(shape), strength)

    def flatten(self, shape: Shape, normal: ArrayLike = (0.0, 1.0, 0.0)) -> None:
        """Within a shape, make the ground a plane through its centre."""
        self._native.flatten(native_brush(shape), to_vector("normal", normal, 3))

    def undo(self) -> bool:
        """Take back the last edit or `step`, and say whether there was one."""
        return self._native.undo()

    def redo(self) -> bool:
        """Bring back what was undone last, and say whether there was anything."""
        return self._native.redo()

    @contextmanager
    def step(self) -> Iterator[None]:
        """Make the edits within a `with` statement one step for `undo`. Steps do not nest."""
        self._native.begin_step()
        try:
            yield
        finally:
            self._native.end_step()

    def regraph(self, graph: Graph) -> None:
        """Swap the graph, with its seed and params, and keep the edits."""
        self._native.regraph(native_graph(graph))

    def flush(self) -> None:
        """Write the edits to the world's file, if it has one, and unlock it."""
        self._native.flush()

    def save_as(self, path: FilePath) -> None:
        """Write a copy of the world. It may replace an older world that is not open, but no other kind of file.

        A world in memory reads its graph's asset files again. If they have changed, `regraph` it first.
        """
        self._native.save_as(path)

    def close(self) -> None:
        """Flush the world, and let go of its file. A second call does nothing."""
        self._native.close()

    def __enter__(self) -> World:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a world cannot be pickled; flush it, and open its file in the other process")


def _close_if_own(native: _native.World, process: int) -> None:
    if process == os.getpid():
        native.close()
