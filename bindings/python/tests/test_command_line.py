"""The package gives what the command line gives."""

from pathlib import Path

import numpy as np
import pytest

import landform


def read_r32(path, shape):
    return np.fromfile(path, "<u4").reshape(shape)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize("exact", [False, True])
def test_heights_have_the_same_bits(command, graphs, backend, exact):
    path = graphs / "alpine.toml"
    flags = ["--backend", backend, "--seed", 3, "--set", "peak=140", *["--exact"] * exact]
    command("heightmap", path, "--size", "513x257", "--origin", "-7,9", "--spacing", 2, *flags, "-o", "a.r32")

    terrain = landform.Generator(landform.Graph.load(path), backend=backend, seed=3, exact=exact)
    terrain.set_param("peak", 140)
    heights = terrain.heightmap(size=(513, 257), origin=(-7, 9), spacing=2)
    assert terrain.backend == backend
    assert heights.dtype == np.float32
    np.testing.assert_array_equal(heights.view("<u4"), read_r32("a.r32", (257, 513)))


@pytest.mark.parametrize(("name", "size"), [("valley", 129), ("floating_rocks", 33)])
def test_the_defaults_of_a_map_are_the_same(command, graphs, name, size):
    path = graphs / f"{name}.toml"
    command("heightmap", path, "--size", size, "--backend", "cpu", "-o", "a.r32")
    heights = landform.Generator(landform.Graph.load(path), "cpu").heightmap(size)
    np.testing.assert_array_equal(heights.view("<u4"), read_r32("a.r32", (size, size)))


def test_exports_have_the_same_bytes(command, graphs):
    path = graphs / "alpine.toml"
    terrain = landform.Generator(landform.Graph.load(path), "cpu")
    box = ["--min", "0,-32,-400", "--max", "64,96,-336", "--backend", "cpu"]
    command("heightmap", path, "--size", 33, "--tiles", "2x1", "--preset", "unity", "-o", "a/{x}_{y}.raw")
    command("chunks", path, *box, "--scatter", "--simplify", 0.2, "-o", "a/mesh.glb")
    command("scatter", path, *box, "-o", "a/pines.csv")

    report = terrain.export_heightmap("b/{x}_{y}.raw", 33, tiles=(2, 1), preset="unity")
    terrain.export_mesh(Path("b/mesh.glb"), (0, -32, -400), (64, 96, -336), scatter=True, simplify=0.2)
    terrain.export_objects("b/pines.csv", (0, -32, -400), (64, 96, -336))
    assert report["files"] == 2 and "Unity" in report["import"]
    for name in ["0_0.raw", "1_0.raw", "mesh.glb", "pines.csv"]:
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes(), name


def test_a_bad_graph_has_the_same_message(command):
    Path("bad.toml").write_text("[nodes]\nheight = 'fmb(p.xz)'")
    with pytest.raises(landform.GraphError) as raised:
        landform.Graph.load("bad.toml")
    assert isinstance(raised.value, ValueError)
    assert str(raised.value) in command("check", "bad.toml").stderr


def test_a_world_made_from_an_array_opens_there(command):
    graph = landform.Graph.parse("nodes.height = 'texture(dem)'", images={"dem": np.full((8, 8), 20.5)})
    with landform.World.create("a.world", graph, backend="cpu") as world:
        world.dig(landform.Sphere((8, 20, 8), 4))
        heights = world.heightmap(17)
        world.export_heightmap("b.r32", 17)
    command("heightmap", "a.world", "--size", 17, "-o", "a.r32")
    np.testing.assert_array_equal(heights.view("<u4"), read_r32("a.r32", (17, 17)))
    assert Path("a.r32.json").read_text() == Path("b.r32.json").read_text().replace("b.r32", "a.r32")
