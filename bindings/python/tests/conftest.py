import os
import subprocess
from pathlib import Path

import pytest

import landform

ROOT = Path(__file__).parents[3]
PLAIN = """
params = { level = 10.25, tilt = [0, 0] }
nodes = { height = 'level + dot(tilt, p.xz)', place = 'p', material = 7, grass = 1, rock = 4 }
surface = { color = "color('#336699')", layers = ['grass', 'rock'] }
scatter.pines = { spacing = 4, scale = [2, 2] }
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def graph():
    return landform.Graph.parse(PLAIN)


@pytest.fixture
def plain(graph):
    return landform.Generator(graph, "cpu")


@pytest.fixture
def graphs():
    return ROOT / "examples" / "graphs"


@pytest.fixture
def command():
    """Runs the landform binary of this checkout."""
    binary = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "landform"
    return lambda *arguments: subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True)
