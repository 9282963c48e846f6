"""A GPU terrain generator: node graphs become heightmaps and meshes, as NumPy arrays.

>>> import landform
>>> graph = landform.Graph.parse("nodes.height = '40 * fbm(p.xz, size = 200)'")
>>> landform.Generator(graph).heightmap(size=(513, 257), spacing=2).shape
(257, 513)

Units are metres, +y is up, and north is -z. A point is (x, y, z). A size is (width, height), as for an image, so a
map's shape is (height, width).

Every call releases the GIL while it works, and stops on Ctrl-C.
"""

from ._compare import compare
from ._generator import Generator
from ._graph import Extent, Graph
from ._map_nodes import autolevel, bake, blur, distance_to_mask, erode, flow, lakes, occlusion, rivers, slump
from ._native import VERSION, GraphError
from ._results import Chunk, Comparison, Hits, Objects, Picture, Volume
from ._shapes import Box, Capsule, Hemisphere, Shape, Sphere
from ._terrain import Terrain
from ._world import World

__version__ = VERSION

__all__ = [
    "Box",
    "Capsule",
    "Chunk",
    "Comparison",
    "Extent",
    "Generator",
    "Graph",
    "GraphError",
    "Hemisphere",
    "Hits",
    "Objects",
    "Picture",
    "Shape",
    "Sphere",
    "Terrain",
    "Volume",
    "World",
    "autolevel",
    "bake",
    "blur",
    "compare",
    "distance_to_mask",
    "erode",
    "flow",
    "lakes",
    "occlusion",
    "rivers",
    "slump",
]
