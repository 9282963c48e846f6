"""What goes in and what comes out: shapes, types and errors."""

import io

import numpy as np
import pytest
from PIL import Image

import landform


def test_a_heightmap_is_rows_of_z_and_is_not_a_copy(plain):
    plain.set_param("tilt", (1, 100))
    heights = plain.heightmap((3, 2), origin=(1, 0), spacing=2)
    assert heights.tolist() == [[11.25, 13.25, 15.25], [211.25, 213.25, 215.25]]
    assert heights.flags.writeable and heights.flags.c_contiguous and not heights.flags.owndata


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", "g", "i8"])
@pytest.mark.parametrize("arrange", [np.asarray, np.asfortranarray, lambda a: np.repeat(a, 2, -1)[..., ::2], list])
def test_points_may_have_any_type_and_order(plain, dtype, arrange):
    points = np.arange(24).reshape(2, 4, 3).astype(dtype)
    np.testing.assert_array_equal(plain.sample(arrange(points), node="place"), points)
    np.testing.assert_array_equal(plain.sample(arrange(points)), points[..., 1].astype("f4") - 10.25)


def test_one_point_or_none_keeps_its_shape(plain, graph):
    assert plain.sample((0, 0, 0)).shape == ()
    assert plain.sample(np.empty((0, 3)), "place").shape == (0, 3)
    assert plain.sample([(0, 0, 0)]).dtype == np.float32
    assert landform.Generator(graph, "reference").sample([(0, 0, 0)]).dtype == np.float64


def test_chunks_are_in_world_metres_and_face_the_air(plain):
    chunks = list(plain.chunks(min=(1e7, 0, 0), max=(1e7 + 32, 16, 16), voxel=0.5))
    assert [chunk.index for chunk in chunks] == [(625000, 0, 0), (625001, 0, 0)]
    for chunk in chunks:
        a, b, c = chunk.positions[chunk.indices.T]
        assert (np.cross(b - a, c - a)[:, 1] > 0).all()
        assert (chunk.positions[:, 1] == 10.25).all() and (abs(chunk.positions[:, 0] - 1e7) < 33).all()
        assert np.allclose(chunk.normals, (0, 1, 0))
        assert (chunk.colors == (0x33, 0x66, 0x99)).all() and (chunk.materials == 7).all()
        assert (chunk.layers == (51, 204)).all()


def test_a_volume_is_indexed_by_y_z_x():
    terrain = landform.Generator(landform.Graph.parse("nodes.density = 'x + 10 * y + 100 * z'"), "cpu")
    volume = terrain.volume((1, 2, 3), (5, 4, 6))
    assert volume.density.shape == volume.material.shape == (2, 3, 4)
    assert volume.origin == (1, 2, 3) and volume.density[1, 2, 3] == 4 + 30 + 500


def test_rays_broadcast_and_may_miss(plain):
    hits = plain.raycast([(0, 20, 0), (5, 90, 0)], (0, -1, 0), reach=50)
    assert hits.hit.tolist() == [True, False] and hits.material.tolist() == [7, 0]
    np.testing.assert_allclose(hits.distance, [9.75, np.inf], atol=0.01)
    np.testing.assert_allclose(hits.position, [(0, 10.25, 0), [np.nan] * 3], atol=0.01)
    assert plain.raycast((0, 20, 0), (0, -1, 0)).normal.shape == (3,)


def test_objects_stand_on_the_ground(plain):
    pines = plain.scatter("pines", -64, 64)
    assert len(pines) == len(set(pines.ids)) > 100 and (pines.scales == 2).all()
    np.testing.assert_allclose(pines.positions[:, 1], 10.25, atol=0.02)
    np.testing.assert_allclose(np.linalg.norm(pines.rotations, axis=1), 1, atol=1e-5)


def test_a_preview_shows_in_a_notebook_and_is_an_array(plain):
    picture = plain.preview("map", size=(200, 120))
    assert np.asarray(picture).shape == (120, 200, 3)
    np.testing.assert_array_equal(Image.open(io.BytesIO(picture._repr_png_())), picture)
    picture.save("a.png")
    assert Image.open("a.png").size == (200, 120)


def test_the_back_ends_agree():
    comparison = landform.compare(landform.Graph.template("hills"), -8, 8, exact=True)
    assert comparison and len(comparison.details["pairs"]) == 3 and "gpu" in str(comparison)


def test_an_image_may_be_declared_or_not():
    mask = np.asfortranarray([[1, 2, 3], [4, 5, 6]], "f8")
    text = "nodes.height = 'texture(mask)'"
    undeclared = landform.Graph.parse(text, images={"mask": mask})
    declared = landform.Graph.parse(
        f"assets.mask = {{ type = 'image', pixel_size = 8 }}\n{text}", images={"mask": mask}
    )
    np.testing.assert_array_equal(landform.Generator(undeclared, "cpu").heightmap((3, 2)), mask)
    np.testing.assert_array_equal(landform.Generator(declared, "cpu").heightmap((3, 2), spacing=8), mask)


def test_warnings_point_at_the_caller(plain):
    with pytest.warns(UserWarning, match="no objects") as caught:
        plain.export_objects("a.csv", 100, 110)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda t: t.sample(np.zeros((3, 2))), ValueError, r"\(\.\.\., 3\), not \(3, 2\)"),
        (lambda t: t.sample(np.zeros(3, complex)), TypeError, "real numbers"),
        (lambda t: t.sample([(0, np.nan, 0)]), ValueError, "NaN"),
        (lambda t: t.sample([(0, 0, 0)], "hieght"), ValueError, "did you mean `height`"),
        (lambda t: t.heightmap(), ValueError, "needs a size"),
        (lambda t: t.heightmap(-1), ValueError, "negative"),
        (lambda t: t.heightmap(1.5), TypeError, "integer"),
        (lambda t: t.heightmap(10**6), ValueError, "limit"),
        (lambda t: t.heightmap((1, 2, 3)), ValueError, "one number or two"),
        (lambda t: t.chunks((0, 0), 5), ValueError, "min must be 3 numbers"),
        (lambda t: t.chunks(5, 0), ValueError, "empty"),
        (lambda t: t.chunks(0, 5, mesher="cubes"), ValueError, "'nets', 'blocky'"),
        (lambda t: t.volume(-1e5, 1e5), ValueError, "limit|memory"),
        (lambda t: t.raycast(np.zeros((2, 3)), np.ones((3, 3))), ValueError, "broadcast"),
        (lambda t: t.set_param("tilt", 1), ValueError, "give it 2 numbers"),
        (lambda t: t.export_heightmap("/dev/null/a.png", 4), OSError, "cannot write"),
        (lambda t: landform.Graph.load("missing.toml"), FileNotFoundError, r"Errno 2.*missing.toml"),
        (lambda t: landform.Graph.parse("", images={"a": [1]}), ValueError, "rows, columns"),
        (lambda t: landform.Graph("a.toml"), TypeError, "Graph.load"),
        (lambda t: landform.Generator("a.toml"), TypeError, "Graph.load"),
        (lambda t: landform.Generator(t.graph, threads=0), ValueError, "threads"),
        (lambda t: landform.Generator(t.graph, adapter="no such GPU"), RuntimeError, "no such GPU"),
    ],
)
def test_a_mistake_raises_the_usual_error(plain, call, error, words):
    with pytest.raises(error, match=words):
        call(plain)
    assert plain.heightmap(1).item() == 10.25


def test_the_readme_s_example_runs(graphs):
    readme = (graphs.parents[1] / "bindings" / "python" / "README.md").read_text()
    exec(readme.split("```python")[1].split("```")[0], {})
    assert Image.open("alpine.png").size == (640, 360)
