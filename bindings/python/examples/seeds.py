"""Export a heightmap for each of a hundred seeds, in parallel through Dask.

On one machine:  python seeds.py
On many:         python seeds.py --scheduler tcp://HOST:8786 --output /shared/folder

Each machine needs landform, and must see the output folder. The graph travels with its assets.
"""

import argparse
from pathlib import Path

from dask.distributed import Client

import landform


def export(seed: int, graph: landform.Graph, folder: Path, size: int) -> float:
    """Write one seed's map, and give about the height of its highest peak."""
    # Dask runs a task on each core. With `exact`, a seed gives the same file on every machine.
    terrain = landform.Generator(graph, "cpu", seed=seed, exact=True, threads=1)
    spacing = 1024 / (size - 1)
    terrain.export_heightmap(folder / f"{seed:03}.tif", size, origin=-512, spacing=spacing, resume=True)
    return float(terrain.heightmap(129, origin=-512, spacing=8).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--graph", type=Path, help="a graph file; by default the island template")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--size", type=int, default=1025)
    parser.add_argument("--output", type=Path, default=Path("seeds"))
    parser.add_argument("--scheduler", help="a Dask scheduler's address; by default it starts one on this machine")
    arguments = parser.parse_args()

    graph = landform.Graph.load(arguments.graph) if arguments.graph else landform.Graph.template("island")
    folder = arguments.output.resolve()
    with Client(arguments.scheduler) as client:
        shared_graph = client.scatter(graph, broadcast=True)
        tasks = client.map(export, range(arguments.seeds), graph=shared_graph, folder=folder, size=arguments.size)
        peaks = client.gather(tasks)

    print(f"{arguments.seeds} maps are in {folder}. Seed {peaks.index(max(peaks))} has the highest peak.")


if __name__ == "__main__":
    main()
