import numpy as np
import pytest
from numpy.testing import assert_allclose

from bench.workloads import references
from examples import make_inputs


def run(kernelc, name, inputs):
    return kernelc.run("overlap.dsl", inputs, "--name", name)


@pytest.mark.parametrize("axis_length", [1, 40, 1e-10, 0])
def test_rotation(kernelc, axis_length):
    inputs = make_inputs.rotate(points=101)
    inputs["axis"] *= axis_length / np.linalg.norm(inputs["axis"])
    expected = references.rotate(**inputs)["turned"]
    assert_allclose(run(kernelc, "rotate", inputs)["turned"], expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("spheres", [0, 1, 64, 2048])
def test_candidates(kernelc, spheres):
    inputs = make_inputs.candidates(spheres, positions=363)
    expected = references.candidates(**inputs)["overlap"]
    assert_allclose(run(kernelc, "candidates", inputs)["overlap"], expected, rtol=0, atol=1e-12)


def test_a_candidate_gives_its_first_overlap_or_else_its_largest(kernelc):
    inputs = {
        "centres": [[0, 0, 0], [1, 0, 0], [10, 0, 0], [14 - 1.2e-6, 0, 0]],
        "radii": [1, 1, 1, 1],
        "position": [[1, 0, 0], [12 - 4e-7, 0, 0], [-2, 0, 0], [6, 0, 0]],
        "radius": 1,
    }
    assert_allclose(
        run(kernelc, "candidates", inputs)["overlap"], [0.5, 4e-7, 0, -np.inf], rtol=0, atol=1e-12
    )


@pytest.mark.parametrize("spheres", [0, 3, 16, 256])
def test_clusters_at_many_angles(kernelc, spheres):
    inputs = make_inputs.clusters(spheres)
    axis, angles = np.array([1.0, -2, 0.5]), np.linspace(0, 6, 43)
    expected = []
    for angle in angles:
        turned = references.rotate(inputs["moving"], axis, angle)["turned"]
        expected.extend(references.clusters(**{**inputs, "moving": turned})["overlap"])
    results = run(kernelc, "clusters", {**inputs, "axis": axis, "angle": angles})
    assert_allclose(results["overlap"], expected, rtol=0, atol=1e-12)


def test_arrays_that_disagree_on_a_size_are_refused(kernelc):
    np.savez(kernelc.folder / "in.npz", **make_inputs.candidates(8))
    options = ("--name", "candidates", "--in", "in.npz", "--set", "radii=[1,1]")
    message = kernelc.call("run", kernelc.examples / "overlap.dsl", *options, exit_status=1).stderr
    assert "`radii`" in message
    assert "`n`" in message
