"""The nodes that work on a whole map, run on arrays."""

import inspect
import re

import numpy as np
import pytest

import landform

HILLS = "60 * fbm(p.xz, size = 150, octaves = 5)"


def heights_of(formula, cell):
    text = f'extent = {{ min = 0, max = [{96 * cell}, {64 * cell}], cell = {cell} }}\nnodes.height = "{formula}"'
    return landform.Generator(landform.Graph.parse(text), "cpu", exact=True).heightmap()


@pytest.mark.parametrize("cell", [2, 0.3])
@pytest.mark.parametrize(
    ("node", "arguments"),
    [
        ("erode", {}),
        ("erode", {"strength": 2, "seed": 5, "sea_level": -3, "output": "wear"}),
        ("slump", {"angle": 10}),
        ("flow", {"rain": 2}),
        ("lakes", {"min_depth": 0.1}),
        ("rivers", {"min_area": 40, "width": 1}),
        ("blur", {"radius": 5}),
        ("occlusion", {"radius": 20}),
        ("distance_to_mask", {}),
        ("autolevel", {}),
        ("bake", {}),
    ],
)
def test_a_function_has_the_bits_of_its_node_in_a_graph(node, arguments, cell):
    call = ", ".join([HILLS, *(f"{name} = {value!r}" for name, value in arguments.items())])
    result = getattr(landform, node)(heights_of(HILLS, cell), cell=cell, **arguments)
    np.testing.assert_array_equal(result, heights_of(f"{node}({call})", cell))


def test_each_such_node_has_a_function_with_all_its_arguments(graphs):
    manual = (graphs.parents[1] / "docs" / "nodes.md").read_text()
    section = manual.split("\n## Whole maps\n")[1].split("\n## ")[0]
    signatures = re.findall(r"^### (\w+)\n\n`+\n?\1\(\w+(.*)\)", section, re.MULTILINE)
    assert len(signatures) == section.count("\n### ") >= 10
    for node, arguments in signatures:
        names = set(re.findall(r"[,;] (\w+)", arguments))
        assert names <= set(inspect.signature(getattr(landform, node)).parameters), node


def test_hardness_may_be_an_array_and_the_input_stays_as_it_is():
    heights = np.asfortranarray(heights_of(HILLS, 2), "f8")
    before = heights.copy()
    is_hard = np.arange(97) < 40
    eroded = landform.erode(heights, cell=2, hardness=np.broadcast_to(is_hard, heights.shape))
    np.testing.assert_array_equal(heights, before)
    np.testing.assert_array_equal(eroded[:, is_hard], heights[:, is_hard])
    assert (eroded[:, ~is_hard] != heights[:, ~is_hard]).mean() > 0.5


def test_the_gpu_gives_the_same_bits():
    heights = heights_of(HILLS, 2)
    np.testing.assert_array_equal(landform.erode(heights, backend="gpu"), landform.erode(heights, backend="cpu"))


@pytest.mark.parametrize(
    ("heights", "arguments", "words"),
    [
        (np.zeros(9), {}, "rows, columns"),
        (np.zeros((1, 9)), {}, "at least 2 rows"),
        (np.full((4, 4), np.nan), {}, "NaN"),
        (np.ma.masked_equal(np.eye(4), 1), {}, "NaN"),
        (np.zeros((4, 4)), {"cell": 0}, "positive"),
        (np.zeros((4, 4)), {"strength": 9}, "^[^:]*strength"),
        (np.zeros((4, 4)), {"strength": np.ones((4, 4))}, "cannot be a map"),
        (np.zeros((4, 4)), {"rain": np.ones((2, 8))}, r"shape \(4, 4\)"),
        (np.zeros((4, 4)), {"output": "wear') + ('"}, "did you mean|choices"),
    ],
)
def test_a_mistake_raises_a_value_error(heights, arguments, words):
    with pytest.raises(ValueError, match=words):
        landform.erode(heights, **arguments)
