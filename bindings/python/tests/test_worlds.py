import pickle
from pathlib import Path

import numpy as np
import pytest

import landform
from landform import Box, Capsule, Hemisphere, Sphere, World


@pytest.fixture
def world(graph):
    return World.in_memory(graph, backend="cpu")


def height_at(terrain, x):
    return round(float(terrain.raycast((x, 100, 0), (0, -1, 0)).position[1]), 2)


def test_each_shape_and_effect_changes_the_ground(world):
    world.dig(Capsule((-5, 10, 0), (5, 10, 0), 3))
    world.build(Hemisphere((20, 10, 0), 4), material=3)
    world.build(Box((40, 10, 0), (5, 1, 1), rotation=(0, 0, 0.5**0.5, 0.5**0.5)))
    world.flatten(Sphere((60, 12, 0), 5))
    world.paint(Sphere((80, 10, 0), 4), 9)
    assert [height_at(world, x) for x in (4, 20, 40, 60)] == [7, 14, 15, 12]
    assert world.sample([(20, 12, 0), (80, 9, 0), (90, 9, 0)], "material").tolist() == [3, 9, 7]
    assert world.volume((4, 8, 0), (5, 9, 1)).density.item() > 0

    world.smooth(Sphere((40, 15, 0), 10))
    assert height_at(world, 40) < 14


def test_a_step_is_undone_whole(world):
    with world.step():
        world.dig(Sphere((0, 10, 0), 4))
        world.dig(Sphere((0, 6, 0), 4))
    assert world.undo() and height_at(world, 0) == 10.25 and not world.undo()
    assert world.redo() and height_at(world, 0) == 2


def test_an_iterator_shows_the_world_as_it_was(world):
    chunks = world.chunks((0, 0, 0), (32 * 100, 32, 32))
    next(chunks)
    world.dig(Sphere((32 * 99.5, 10, 16), 4))
    world.close()
    assert all((chunk.positions[:, 1] == 10.25).all() for chunk in chunks)


def test_a_file_keeps_the_edits_and_a_new_graph(graph):
    with World.create(Path("a.world"), graph, voxel=0.5, backend="cpu") as world:
        world.build(Sphere((0, 40, 0), 3))
        world.regraph(graph.replace(params={"level": 20}))
        world.save_as("copy.world")
    for name in ["a.world", "copy.world"]:
        with World.open(name, backend="cpu") as world:
            assert (world.voxel, world.revision, height_at(world, 0), height_at(world, 9)) == (0.5, 1, 43, 20)
            assert np.diff(np.unique(next(world.chunks(16, 24)).positions[:, 0])).max() == 0.5


def test_a_world_that_is_dropped_is_flushed(graph):
    World.create("a.world", graph, backend="cpu").dig(Sphere((0, 10, 0), 4))
    assert World.open("a.world", backend="cpu").revision == 1


def test_mistakes_raise_and_lose_nothing(world, graph):
    Path("notes.txt").write_text("mine")
    for call, error in [
        (lambda: World.open("missing.world"), FileNotFoundError),
        (lambda: World.open("notes.txt"), OSError),
        (lambda: World.create("notes.txt", graph), ValueError),
        (lambda: World.in_memory(landform.Graph.parse("nodes.a = 1")), landform.GraphError),
        (lambda: world.save_as("notes.txt"), ValueError),
        (lambda: world.dig(Sphere(0, -1)), ValueError),
        (lambda: world.dig((0, 0, 0)), TypeError),
        (lambda: world.build(Sphere(0, 1), 256), ValueError),
        (lambda: next(world.chunks(0, 8, voxel=2)), ValueError),
        (lambda: pickle.dumps(world), TypeError),
    ]:
        with pytest.raises(error):
            call()
    assert world.revision == 0 and Path("notes.txt").read_text() == "mine"

    world.close()
    world.close()
    with pytest.raises(ValueError, match="closed"):
        world.heightmap(1)
