"""Checks the shapes of arguments, and puts them in the forms that the native module takes.

Whether a value is in range is for the library to say.
"""

import operator
import os
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Backend: TypeAlias = Literal["auto", "gpu", "cpu", "reference"]
Mesher: TypeAlias = Literal["nets", "blocky"]
FilePath: TypeAlias = str | os.PathLike[str]
Size: TypeAlias = int | tuple[int, int]
Group: TypeAlias = dict[str, Any]
"""Keyword arguments that travel together. `src/arguments.rs` lists their keys."""

Float = TypeVar("Float", np.float32, np.float64)

MAX_COUNT = 2**32 - 1
MAX_MATERIAL = 255


def to_array(name: str, value: ArrayLike, dtype: type[Float]) -> NDArray[Float]:
    """Give real numbers of any type and memory order as a contiguous array. Masked ones become NaN."""
    array = np.asanyarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    filled = np.ma.filled(array.astype(dtype, copy=False), np.nan)
    return np.require(filled, dtype, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def to_image(name: str, value: ArrayLike) -> NDArray[np.float32]:
    array = to_array(name, value, np.float32)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"{name} must have the shape (rows, columns), not {array.shape}")
    return array


def to_points(name: str, value: ArrayLike) -> NDArray[np.float64]:
    array = to_array(name, value, np.float64)
    if array.shape[-1:] != (3,):
        raise ValueError(f"{name} must have the shape (..., 3), not {array.shape}")
    return array


def to_vector(name: str, value: ArrayLike, length: int) -> list[float]:
    """Give a vector's components. One number stands for all of them."""
    array = to_array(name, value, np.float64)
    if array.shape not in [(), (length,)]:
        raise ValueError(f"{name} must be {length} numbers, but has the shape {array.shape}")
    return [float(component) for component in np.broadcast_to(array, length)]


def to_optional_vector(name: str, value: ArrayLike | None, length: int) -> list[float] | None:
    return None if value is None else to_vector(name, value, length)


def to_whole_number(name: str, value: int, limit: int = MAX_COUNT) -> int:
    number = operator.index(value)
    if not 0 <= number <= limit:
        raise ValueError(f"{name} cannot be {number}, which is {'negative' if number < 0 else f'over {limit}'}")
    return number


def to_size(name: str, value: Size) -> list[int]:
    sides = list(value) if isinstance(value, Iterable) else [value, value]
    if len(sides) != 2:
        raise ValueError(f"{name} must be one number or two, not {len(sides)}")
    return [to_whole_number(name, side) for side in sides]


def to_names(value: str | Iterable[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def backend_group(backend: Backend, adapter: str | int | None, exact: bool, threads: int | None) -> Group:
    return {
        "backend": backend,
        "adapter": None if adapter is None else str(adapter),
        "exact": bool(exact),
        "threads": None if threads is None else to_whole_number("threads", threads),
    }


def grid_group(
    size: Size | None, origin: ArrayLike | None, spacing: float | None, y_range: ArrayLike | None, y_step: float
) -> Group:
    return {
        "size": None if size is None else to_size("size", size),
        "origin": to_optional_vector("origin", origin, 2),
        "spacing": spacing,
        "y_range": to_optional_vector("y_range", y_range, 2),
        "y_step": y_step,
    }


def region_group(
    min: ArrayLike | None, max: ArrayLike | None, voxel: float | None = None, mesher: Mesher = "nets"
) -> Group:
    return {
        "min": to_optional_vector("min", min, 3),
        "max": to_optional_vector("max", max, 3),
        "voxel": voxel,
        "mesher": mesher,
    }
