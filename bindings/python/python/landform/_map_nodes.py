"""The nodes that work on a whole map, as functions of an array.

Each takes an array of the shape (rows, columns), whose values lie `cell` metres apart, and gives float32 of that shape.
An argument that is None has the node's own default. Every back end gives the same bits.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Backend, backend_group, to_array, to_image


def erode(
    heights: ArrayLike,
    cell: float = 1.0,
    *,
    strength: float | None = None,
    valley_size: float | None = None,
    talus_angle: float | None = None,
    sediment: float | None = None,
    hardness: ArrayLike | None = None,
    rain: ArrayLike | None = None,
    sea_level: float | None = None,
    seed: int | None = None,
    output: Literal["height", "wear", "deposit"] = "height",
    backend: Backend = "auto",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Give the heights after rivers have cut them, slopes have slumped, and sediment has settled.

    Args:
        heights: In metres, of the shape (rows, columns).
        cell: The metres between samples.
        strength: From 0, which changes nothing, to 4. It is 1 by default.
        valley_size: The metres between the main valleys. By default it is an eighth of the longer side.
        talus_angle: The steepest that loose rock stands: 42 degrees by default.
        sediment: From 0 to 4: how much rivers drop. It is 1 by default.
        hardness: A number or an array, from the default of 0 to 1, which keeps the ground as it is.
        rain: A number or an array, 1 by default. More rain cuts more valleys.
        sea_level: Ground below it stays as it is, and rivers end there.
        seed: Gives other valleys in the same ground.
        output: The new height, the metres of rock that were removed, or the metres of sediment on top.
        backend: As for a `Generator`. It only affects the time.
        threads: By default there is one for each core.
    """
    return _run(
        "erode",
        heights,
        cell,
        backend,
        threads,
        strength=strength,
        valley_size=valley_size,
        talus_angle=talus_angle,
        sediment=sediment,
        hardness=hardness,
        rain=rain,
        sea_level=sea_level,
        seed=seed,
        output=output,
    )


def slump(
    heights: ArrayLike,
    cell: float = 1.0,
    *,
    angle: float | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Let loose rock slide until no slope is much steeper than `angle`, 35 degrees by default. The volume is kept."""
    return _run("slump", heights, cell, backend, threads, angle=angle)


def flow(
    heights: ArrayLike,
    cell: float = 1.0,
    *,
    rain: ArrayLike | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Give the square metres that drain through each sample, times their `rain`: a number or an array."""
    return _run("flow", heights, cell, backend, threads, rain=rain)


def lakes(
    heights: ArrayLike,
    cell: float = 1.0,
    *,
    min_depth: float | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Give the water's level in each hollow that is deeper than `min_depth`. Elsewhere it is not above the ground."""
    return _run("lakes", heights, cell, backend, threads, min_depth=min_depth)


def rivers(
    heights: ArrayLike,
    cell: float = 1.0,
    *,
    min_area: float | None = None,
    width: float | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Give the signed distance to a river's bank, which is negative in the water.

    A river starts `width` metres wide where `flow` reaches `min_area`. By default those are 4 and 250,000.
    """
    return _run("rivers", heights, cell, backend, threads, min_area=min_area, width=width)


def blur(
    values: ArrayLike, cell: float = 1.0, *, radius: float, backend: Backend = "auto", threads: int | None = None
) -> NDArray[np.float32]:
    """Apply a Gaussian blur whose standard deviation is `radius` metres."""
    return _run("blur", values, cell, backend, threads, radius=radius)


def occlusion(
    heights: ArrayLike, cell: float = 1.0, *, radius: float | None = None, threads: int | None = None
) -> NDArray[np.float32]:
    """Give the share of the sky that the ground within `radius` metres, 200 by default, leaves open."""
    return _run("occlusion", heights, cell, "cpu", threads, radius=radius)


def distance_to_mask(values: ArrayLike, cell: float = 1.0, *, threads: int | None = None) -> NDArray[np.float32]:
    """Give the metres to the nearest sample that is true or at least 0.5, or the map's diagonal if there is none."""
    return _run("distance_to_mask", values, cell, "cpu", threads)


def autolevel(values: ArrayLike, cell: float = 1.0, *, threads: int | None = None) -> NDArray[np.float32]:
    """Remap values so that the least is 0 and the greatest is 1. A constant gives 0."""
    return _run("autolevel", values, cell, "cpu", threads)


def bake(values: ArrayLike, cell: float = 1.0, *, threads: int | None = None) -> NDArray[np.float32]:
    """Give the values as they are. In a graph this node samples a formula, and an array is sampled already."""
    return _run("bake", values, cell, "cpu", threads)


def _run(
    node: str, values: ArrayLike, cell: float, backend: Backend, threads: int | None, **given: ArrayLike | None
) -> NDArray[np.float32]:
    image = to_image("the map", values)
    arguments: dict[str, str | float | NDArray[np.float32]] = {}
    for name, value in given.items():
        if isinstance(value, str):
            arguments[name] = value
        elif value is None:
            continue
        elif np.ndim(value) == 0:
            arguments[name] = float(to_array(name, value, np.float64))
        elif np.shape(value) == image.shape:
            arguments[name] = to_image(name, value)
        else:
            raise ValueError(f"{name} must be a number or have the map's shape {image.shape}, not {np.shape(value)}")
    return _native.filter_map(node, image, cell, arguments, backend_group(backend, None, True, threads))
