"""The shapes with which a world is edited. Each may be up to 1,024 voxels a side."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from numpy.typing import ArrayLike

from . import _native
from ._arguments import to_optional_vector, to_vector


class Shape(ABC):
    """A `Sphere`, a `Box`, a `Capsule` or a `Hemisphere`."""

    @abstractmethod
    def _brush(self) -> _native.Brush: ...


def native_brush(shape: Shape) -> _native.Brush:
    if not isinstance(shape, Shape):
        raise TypeError(f"this needs a shape such as Sphere(center, radius), not {type(shape).__name__}")
    return shape._brush()


@dataclass(frozen=True)
class Sphere(Shape):
    """A solid sphere."""

    center: ArrayLike
    radius: float

    def _brush(self) -> _native.Brush:
        return _native.Brush.sphere(to_vector("center", self.center, 3), self.radius)


@dataclass(frozen=True)
class Box(Shape):
    """A box, which may be turned about its centre."""

    center: ArrayLike
    half_size: ArrayLike
    """The distance from its centre to its faces, on each axis."""
    rotation: ArrayLike | None = None
    """A quaternion as x, y, z, w, such as SciPy's `Rotation.as_quat()` gives."""

    def _brush(self) -> _native.Brush:
        center = to_vector("center", self.center, 3)
        half_size = to_vector("half_size", self.half_size, 3)
        return _native.Brush.cuboid(center, half_size, to_optional_vector("rotation", self.rotation, 4))


@dataclass(frozen=True)
class Capsule(Shape):
    """All that lies within a radius of the line between two points."""

    start: ArrayLike
    end: ArrayLike
    radius: float

    def _brush(self) -> _native.Brush:
        return _native.Brush.capsule(to_vector("start", self.start, 3), to_vector("end", self.end, 3), self.radius)


@dataclass(frozen=True)
class Hemisphere(Shape):
    """Half of a sphere, whose flat face passes through its centre."""

    center: ArrayLike
    radius: float
    flat_direction: ArrayLike = (0.0, -1.0, 0.0)
    """It points out of the flat face."""
    smoothness: float = 0.0
    """The distance over which the rim is rounded."""

    def _brush(self) -> _native.Brush:
        center = to_vector("center", self.center, 3)
        flat_direction = to_vector("flat_direction", self.flat_direction, 3)
        return _native.Brush.hemisphere(center, self.radius, flat_direction, self.smoothness)
