"""Threads, signals, forks, pickles and the interpreter's exit."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import landform

# Each sample takes some microseconds, and no bound can skip any.
SLOW = 'nodes.density = "{}"'.format(" + ".join(f"fbm(p, 'simplex', octaves = 12, seed = {n})" for n in range(12)))


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)


def test_other_threads_run_during_a_job():
    terrain = landform.Generator(landform.Graph.parse(SLOW), "cpu", threads=1)
    ticks = 0
    with ThreadPoolExecutor(1) as threads:
        job = threads.submit(terrain.volume, 0, 100)
        while not job.done():
            time.sleep(0.001)
            ticks += 1
    assert ticks > 20


def test_threads_share_a_generator_and_a_world(graphs):
    graph = landform.Graph.load(graphs / "hills.toml")
    terrain = landform.Generator(graph, "cpu")
    world = landform.World.in_memory(graph, backend="cpu")

    def work(index):
        world.smooth(landform.Sphere((index, 0, 0), 8))
        world.heightmap(32)
        return terrain.heightmap(256)

    with ThreadPoolExecutor(8) as threads:
        maps = list(threads.map(work, range(32)))
    assert world.revision == 32 and all(np.array_equal(maps[0], other) for other in maps)


@pytest.mark.parametrize(
    "job",
    [
        lambda terrain: terrain.heightmap((512, 60000), y_range=(-4, 4)),
        lambda terrain: terrain.sample(np.zeros((10**7, 3))),
        lambda terrain: terrain.volume(0, 400),
        lambda terrain: terrain.raycast(np.random.default_rng(1).uniform(0, 99, (10**6, 3)), (1, 1, 1)),
        lambda terrain: sum(1 for _ in terrain.chunks(0, 4000)),
        lambda terrain: terrain.preview(size=8000, min=0, max=9),
        lambda terrain: terrain.export_heightmap("a.tif", (512, 60000), y_range=(-4, 4)),
        lambda terrain: terrain.export_mesh("a.glb", 0, 4000),
        lambda terrain: landform.erode(np.random.default_rng(1).random((3000, 3000)), backend="cpu", threads=1),
    ],
)
def test_ctrl_c_stops_a_job_and_the_generator_goes_on(job):
    terrain = landform.Generator(landform.Graph.parse(SLOW), "cpu", threads=1)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        job(terrain)
    assert time.monotonic() - started < 3
    assert not os.listdir()
    assert terrain.sample((1, 2, 3)) != 0


def test_a_pickle_holds_the_assets_the_seed_and_the_params():
    np.full(4, 5, "<f4").tofile("dem.r32")
    text = "params.a = 1\nassets.dem = { type = 'image', path = 'dem.r32' }\n"
    text += "nodes.height = 'a * texture(dem) + texture(mask) + simplex(p.xz, size = 3)'"
    Path("a.toml").write_text(text)
    terrain = landform.Generator(landform.Graph.load("a.toml", images={"mask": np.eye(3)}), "reference", seed=9)
    terrain.set_param("a", 3)

    stored = pickle.dumps(terrain)
    os.remove("dem.r32")
    copy = pickle.loads(pickle.dumps(pickle.loads(stored)))
    assert (copy.backend, copy.graph.seed, copy.graph.params) == ("reference", 9, {"a": 3})
    np.testing.assert_array_equal(copy.heightmap(4), terrain.heightmap(4))


def test_a_stored_pickle_still_opens():
    stored = (
        b"\x80\x04\x95\x12\x01\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x8c\x07partial\x93\x8c\x13landform._generator"
        b"\x8c\tGenerator\x93\x94\x85R(h\x00)}(\x8c\x07backend\x8c\x03cpu\x8c\x07adapterN\x8c\x05exact\x89"
        b"\x8c\x07threadsNuNtb\x8c\x0flandform._graph\x8c\t_unpickle\x93(\x8c\x05graph\x8cZ"
        b"params.a = 1\nassets.d = { type = 'image', path = 'd.r32' }\nnodes.height = 'a * texture(d)'"
        b"}\x8c\x05d.r32C\x04\x00\x00\xa0@sK\t}\x8c\x01aG@\x08\x00\x00\x00\x00\x00\x00stR\x85R."
    )
    terrain = pickle.loads(stored)
    assert (terrain.backend, terrain.graph.seed, terrain.graph.params) == ("cpu", 9, {"a": 3})
    assert terrain.heightmap(1).item() == 15


def test_a_pickle_follows_its_asset_from_another_folder_and_refuses_one_that_has_changed():
    asset = Path("dem.r32").resolve()
    np.full(4, 5, "<f4").tofile(asset)
    graph = landform.Graph.parse("assets.dem = { type = 'image', path = 'dem.r32' }\nnodes.height = 'texture(dem)'")
    os.chdir("..")
    assert landform.Generator(pickle.loads(pickle.dumps(graph)), "cpu").heightmap(1).item() == 5

    np.full(4, 6, "<f4").tofile(asset)
    with pytest.raises(ValueError, match="has changed"):
        pickle.dumps(graph)


def test_a_signal_s_handler_that_uses_a_busy_world_raises():
    world = landform.World.in_memory(landform.Graph.parse(SLOW), backend="cpu", threads=1)
    signal.signal(signal.SIGUSR1, lambda *_: world.flush())
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGUSR1)).start()
    with pytest.raises(RuntimeError, match="reentrant"):
        world.export_heightmap("a.tif", (512, 60000), y_range=(-4, 4))


def test_a_world_that_is_never_freed_is_flushed_at_exit():
    run_python(
        "-c",
        """if True:
        import landform, threading, time
        world = landform.World.create("a.world", landform.Graph.template("hills"), backend="cpu")
        world.dig(landform.Sphere(0, 4))
        threading.Thread(target=lambda: time.sleep(99), daemon=True).start()""",
    )
    assert landform.World.open("a.world", backend="cpu").revision == 1


def heights_for_seed(graph, seed):
    return landform.Generator(graph, seed=seed, exact=True).heightmap(64)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_graph_works_with_multiprocessing(graphs, method):
    graph = landform.Graph.load(graphs / "hills.toml")
    expected = [heights_for_seed(graph, seed) for seed in range(3)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        maps = pool.starmap_async(heights_for_seed, [(graph, seed) for seed in range(3)]).get(60)
        np.testing.assert_array_equal(maps, expected)
        with pytest.raises(landform.GraphError):
            pool.apply_async(landform.Graph.parse, ["("]).get(60)


def test_a_fork_can_use_its_parent_s_generator_and_leaves_its_world_alone():
    result = run_python(
        "-c",
        """if True:
        import landform, os
        graph = landform.Graph.template("hills")
        terrain = landform.Generator(graph, "cpu")
        expected = terrain.heightmap(300)
        world = landform.World.create("a.world", graph, backend="cpu")
        world.dig(landform.Sphere(0, 4))
        if os.fork() == 0:
            print((terrain.heightmap(300) == expected).all())
            world.flush()
        os.wait()
        world.close()
        print(landform.World.open("a.world", backend="cpu").revision)""",
    )
    assert result.stdout.split() == ["True", "1"] and result.returncode == 0
    assert "RuntimeError: this belongs to the parent process" in result.stderr


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_python_exits_cleanly_with_an_iterator_open_and_a_thread_at_work(backend):
    result = run_python(
        "-c",
        f"""if True:
        import landform, threading
        terrain = landform.Generator(landform.Graph.template("hills"), "{backend}")
        chunks = terrain.chunks((0, -64, 0), (9000, 64, 9000))
        next(chunks)
        def work():
            while True:
                terrain.heightmap(1000)
                has_started.set()
        has_started = threading.Event()
        threading.Thread(target=work, daemon=True).start()
        has_started.wait()""",
    )
    assert result.returncode == 0, result.stderr


def test_the_dask_example_writes_a_map_for_each_seed():
    result = run_python(Path(__file__).parents[1] / "examples" / "seeds.py", "--size", "65")
    assert result.returncode == 0, result.stderr
    assert len({path.read_bytes() for path in Path("seeds").glob("*.tif")}) == 100
