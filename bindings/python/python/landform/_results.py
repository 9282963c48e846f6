"""What a terrain's methods return."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arguments import FilePath


@dataclass(frozen=True, eq=False)
class Chunk:
    """The mesh of one cube of terrain, with n vertices."""

    index: tuple[int, int, int]
    """Which cube it is. Its lowest corner lies at this times 32 voxels."""
    positions: NDArray[np.float64]
    """(n, 3): in world metres. Chunks that share a vertex give it the very same position."""
    normals: NDArray[np.float32]
    """(n, 3): of unit length, pointing out of the ground."""
    indices: NDArray[np.uint32]
    """(triangles, 3): counter-clockwise as seen from the air."""
    colors: NDArray[np.uint8]
    """(n, 3): red, green and blue in sRGB."""
    materials: NDArray[np.uint8]
    """(n,)"""
    layers: NDArray[np.uint8]
    """(n, layers): the weights of `Graph.layers`, which add up to 255."""


@dataclass(frozen=True, eq=False)
class Volume:
    """The samples of a box. Its arrays are indexed [y, z, x], so each level is laid out as a heightmap is."""

    density: NDArray[np.float32]
    """Negative in the ground."""
    material: NDArray[np.uint8]
    """A sample in the air has one too."""
    origin: tuple[float, float, float]
    """The x, y and z of the first sample."""
    voxel: float
    """The metres between samples."""


@dataclass(frozen=True, eq=False)
class Hits:
    """Where rays first meet the ground. Each array has the rays' own shape, and a vector has one more axis."""

    distance: NDArray[np.float64]
    """It is infinite for a ray that misses, and 0 for one that starts in the ground."""
    position: NDArray[np.float64]
    """NaN for a ray that misses."""
    normal: NDArray[np.float64]
    """NaN for a ray that misses."""
    material: NDArray[np.uint8]
    """0 for a ray that misses."""

    @property
    def hit(self) -> NDArray[np.bool_]:
        """Whether each ray met the ground."""
        return np.isfinite(self.distance)


@dataclass(frozen=True, eq=False)
class Objects:
    """The n objects of a scatter layer. To draw one, scale its model, rotate it, and then move it."""

    ids: NDArray[np.uint64]
    """(n,): the same in every box, and on every machine."""
    positions: NDArray[np.float64]
    """(n, 3)"""
    normals: NDArray[np.float32]
    """(n, 3): those of the ground."""
    rotations: NDArray[np.float32]
    """(n, 4): quaternions as x, y, z, w, which is SciPy's order."""
    scales: NDArray[np.float32]
    """(n,)"""

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """A preview. A notebook shows it, and it can stand wherever an array does, as in `plt.imshow(picture)`."""

    pixels: NDArray[np.uint8]
    """(height, width, 3): red, green and blue in sRGB, from the top row down."""

    def save(self, path: FilePath) -> None:
        """Write a PNG file."""
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"{path} must end in .png")
        Path(path).write_bytes(self._repr_png_())

    def _repr_png_(self) -> bytes:
        height, width, _ = self.pixels.shape
        return _native.encode_png(self.pixels.tobytes(), width, height)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def __repr__(self) -> str:
        height, width, _ = self.pixels.shape
        return f"<landform.Picture of {width} by {height} pixels>"


@dataclass(frozen=True, repr=False)
class Comparison:
    """How the back ends differ. It is true if they agree, and prints as `landform compare` does."""

    ok: bool
    """Whether every pair of back ends passed."""
    text: str
    """The findings in words."""
    details: dict[str, Any]
    """All the figures, under the keys of `landform compare --json`."""

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.text
