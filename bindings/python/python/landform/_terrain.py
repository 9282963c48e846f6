"""The ways to read a terrain, which a generator and a world have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import (
    FilePath,
    Group,
    Mesher,
    Size,
    grid_group,
    region_group,
    to_names,
    to_optional_vector,
    to_points,
    to_size,
    to_vector,
    to_whole_number,
)
from ._graph import Graph
from ._results import Chunk, Hits, Objects, Picture, Volume
from ._warnings import warn

MAX_LEVELS = 24


class Terrain(ABC):
    """A `Generator` or a `World`. Threads can share one.

    A box runs from `min` up to but not including `max`, and one number stands for all three axes. If the graph has an
    `[extent]`, the box and a map's `size`, `origin` and `spacing` default to cover that. `voxel`, the metres between
    samples, defaults to a world's own, or to the extent's cell, or to 1.
    """

    @abstractmethod
    def _reader(self) -> _native.Generator:
        """Give the terrain as it is now. Later changes do not reach the result."""

    @property
    def graph(self) -> Graph:
        """The graph, with the current seed and params."""
        return Graph(self._reader().graph())

    @property
    def backend(self) -> str:
        """The back end that is really in use: "gpu", "cpu" or "reference"."""
        return self._reader().backend()

    def heightmap(
        self,
        size: Size | None = None,
        origin: ArrayLike | None = None,
        spacing: float | None = None,
        *,
        node: str | None = None,
        y_range: ArrayLike | None = None,
        y_step: float = 1.0,
    ) -> NDArray[np.float32]:
        """Give the graph's `height`, or else the top surface of its `density`, shaped (height, width).

        Args:
            size: The pixels along x and along z.
            origin: The x and z of the first pixel, (0, 0) by default. So the first row is the northern one.
            spacing: The metres between pixels, 1 by default.
            node: A float node to map in place of the height. One that depends on y is read on the surface.
            y_range: Where the top surface is searched for: from -256 to 256 by default, or as far as an extent needs.
            y_step: The step of that search. Ground thinner than this may be missed.
        """
        return self._reader().heightmap(grid_group(size, origin, spacing, y_range, y_step), node)

    def sample(self, points: ArrayLike, node: str = "density") -> NDArray[np.floating[Any]]:
        """Evaluate a node at points of the shape (..., 3).

        A float gives the shape (...), and a vector adds an axis. The values are float32, but for those of the
        reference back end, which are float64.
        """
        array = to_points("points", points)
        reader = self._reader()
        values, components = reader.sample(array.reshape(-1, 3), node)
        shape = array.shape[:-1] if components == 1 else (*array.shape[:-1], components)
        return values.reshape(shape).astype(np.float64 if reader.backend() == "reference" else np.float32, copy=False)

    def volume(
        self, min: ArrayLike | None = None, max: ArrayLike | None = None, *, voxel: float | None = None
    ) -> Volume:
        """Give the density and the material at each sample of a box. Samples lie on whole multiples of `voxel`."""
        return Volume(**self._reader().volume(region_group(min, max, voxel)))

    def raycast(self, origins: ArrayLike, directions: ArrayLike, reach: float = 10_000.0) -> Hits:
        """Find the first ground within `reach` metres along rays. It misses no wall thicker than a millimetre.

        `origins` and `directions` have the shape (..., 3), and are broadcast together. So `raycast(points, (0, -1, 0))`
        finds the ground below each point.
        """
        starts, headings = np.broadcast_arrays(to_points("origins", origins), to_points("directions", directions))
        flat_starts, flat_headings = (np.ascontiguousarray(array).reshape(-1, 3) for array in (starts, headings))
        arrays = self._reader().raycast(flat_starts, flat_headings, reach)
        return Hits(**{name: array.reshape(starts.shape[:-1] + array.shape[1:]) for name, array in arrays.items()})

    def chunks(
        self,
        min: ArrayLike | None = None,
        max: ArrayLike | None = None,
        *,
        voxel: float | None = None,
        mesher: Mesher = "nets",
    ) -> Iterator[Chunk]:
        """Mesh every chunk that overlaps a box, a few at a time, and yield those that have triangles.

        They show the terrain as it was at this call. The mesher "blocky" makes a cube of each solid voxel.
        """
        return _each_chunk(self._reader().chunks(region_group(min, max, voxel, mesher)))

    def scatter(self, layer: str, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Objects:
        """Place the objects of one of `graph.scatter_layers` in a box."""
        return Objects(**self._reader().scatter(region_group(min, max), layer))

    def preview(
        self,
        view: Literal["3d", "map", "slice", "octaves"] = "3d",
        *,
        size: Size = (1280, 720),
        nodes: str | Iterable[str] = (),
        min: ArrayLike | None = None,
        max: ArrayLike | None = None,
        eye: ArrayLike | None = None,
        target: ArrayLike | None = None,
        field_of_view: float | None = None,
        sun: ArrayLike | None = None,
        supersample: int | None = None,
        plane: Literal["xy", "zy", "xz"] | None = None,
        offset: float | None = None,
    ) -> Picture:
        """Draw a picture, as `landform preview` does. By default it frames the terrain by itself.

        Args:
            view: The land in sunlight, a map from above, a heat map on a plane, or each octave of an `fbm`.
            size: The picture's width and height.
            nodes: Nodes to show in place of the terrain, each in a panel.
            min: With `max`, the box to show.
            max: With `min`, the box to show.
            eye: The camera's position.
            target: The point that the camera looks at.
            field_of_view: From top to bottom, in degrees.
            sun: Its compass bearing and its elevation, in degrees.
            supersample: The rays along each side of a pixel, from 1 to 4.
            plane: A slice's plane.
            offset: A slice's coordinate on its third axis.
        """
        arguments = {
            "view": view,
            "size": to_size("size", size),
            "nodes": to_names(nodes),
            "min": to_optional_vector("min", min, 3),
            "max": to_optional_vector("max", max, 3),
            "eye": to_optional_vector("eye", eye, 3),
            "target": to_optional_vector("target", target, 3),
            "field_of_view": field_of_view,
            "sun": to_optional_vector("sun", sun, 2),
            "supersample": None if supersample is None else to_whole_number("supersample", supersample),
            "plane": plane,
            "offset": offset,
        }
        return Picture(self._reader().preview(arguments))

    def export_heightmap(
        self,
        path: FilePath,
        size: Size | None = None,
        origin: ArrayLike | None = None,
        spacing: float | None = None,
        *,
        node: str | None = None,
        y_range: ArrayLike | None = None,
        y_step: float = 1.0,
        kind: Literal["height", "normal", "slope", "hillshade", "color", "layers"] = "height",
        weights: str | Iterable[str] = (),
        range: ArrayLike | None = None,
        preset: Literal["unity", "unreal", "godot", "terrarium", "terrain-rgb"] | None = None,
        tiles: Size = 1,
        overlap: int | None = None,
        resume: bool = False,
    ) -> dict[str, Any]:
        """Stream a `heightmap` to files, as `landform heightmap` does, and give the counts of that command's `--json`.

        Args:
            path: 16 bits in .png, .raw or .r16, or float metres in .tif, .exr or .r32. For tiles it holds {x} and {y}.
            size: The pixels of each file. It and the next five are as for `heightmap`.
            origin: The x and z of the first pixel.
            spacing: The metres between pixels.
            node: A float node to map in place of the height.
            y_range: Where the top surface is searched for.
            y_step: The step of that search.
            kind: What the map shows.
            weights: Nodes to write as 8-bit layer weights: one RGBA file, or a file for each if `path` holds {node}.
            range: The heights of the least and the greatest 16-bit code. By default they are the map's extremes.
            preset: Follows an engine's rules. The result's "import" says what to type into its dialog.
            tiles: The files along x and along z.
            overlap: The pixels that neighbouring tiles share.
            resume: Skips files that are complete and up to date.
        """
        arguments = {
            "path": path,
            "grid": grid_group(size, origin, spacing, y_range, y_step),
            "node": node,
            "kind": kind,
            "weights": to_names(weights),
            "range": to_optional_vector("range", range, 2),
            "preset": preset,
            "tiles": to_size("tiles", tiles),
            "overlap": None if overlap is None else to_whole_number("overlap", overlap),
            "resume": bool(resume),
        }
        return _read_report(self._export_heightmap(arguments))

    def _export_heightmap(self, arguments: Group) -> str:
        return self._reader().export_heightmap(arguments)

    def export_mesh(
        self,
        path: FilePath,
        min: ArrayLike | None = None,
        max: ArrayLike | None = None,
        *,
        voxel: float | None = None,
        mesher: Mesher = "nets",
        levels: int = 1,
        focus: ArrayLike = (0.0, 0.0, 0.0),
        simplify: float | None = None,
        capped: bool = False,
        merge: bool = False,
        water: bool = False,
        scatter: bool = False,
        preset: Literal["godot"] | None = None,
    ) -> dict[str, Any]:
        """Stream a box's `chunks` to files, as `landform chunks` does, and give the counts of that command's `--json`.

        Args:
            path: A .glb, .obj, .ply or .stl file. With {x}, {y} and {z} in it, each chunk gets its own.
            min: The box's least corner.
            max: Its greatest corner.
            voxel: The metres between the finest samples.
            mesher: A smooth surface, or cubes.
            levels: How many sizes of voxel to use, each twice the last.
            focus: Where the voxels are finest.
            simplify: Uses fewer triangles, and moves the surface by about this many metres at most.
            capped: Cuts the ground at the box and closes it there, so that the mesh is a solid.
            merge: Writes one mesh with shared vertices.
            water: Adds the graph's water to a GLB.
            scatter: Adds the scattered objects to a GLB.
            preset: Writes a GLB that an engine imports whole.
        """
        arguments = {
            "path": path,
            "region": region_group(min, max, voxel, mesher),
            "levels": to_whole_number("levels", levels, MAX_LEVELS),
            "focus": to_vector("focus", focus, 3),
            "simplify": simplify,
            "capped": bool(capped),
            "merge": bool(merge),
            "water": bool(water),
            "scatter": bool(scatter),
            "preset": preset,
        }
        return _read_report(self._reader().export_mesh(arguments))

    def export_objects(
        self,
        path: FilePath,
        min: ArrayLike | None = None,
        max: ArrayLike | None = None,
        *,
        layers: str | Iterable[str] = (),
    ) -> dict[str, Any]:
        """Write the objects of some scatter layers, or of all, to a .csv, .json or .glb file, and give their counts."""
        return _read_report(self._reader().export_objects(path, region_group(min, max), to_names(layers)))


def _each_chunk(batches: _native.ChunkBatches) -> Iterator[Chunk]:
    while batch := batches.next_batch():
        for arrays in batch:
            yield Chunk(**arrays)


def _read_report(text: str) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(text)
    for message in report["warnings"]:
        warn(message)
    return report
