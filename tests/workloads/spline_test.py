import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import map_coordinates

from bench.workloads import references
from examples import make_inputs

ORDERS = range(6)
SHAPES = [(37,), (4,), (2,), (1,), (19, 8), (2, 5), (1, 3), (12, 7, 9), (3, 1, 2), (1, 1, 1), (70, 33, 41)]


def every_order(rank):
    sizes = ", ".join(f"n{axis}" for axis in range(rank))
    position = "p" if rank == 1 else f"p[{rank}]"
    outputs = "".join(f"  output order{order} = spline(box, p, {order})\n" for order in ORDERS)
    return f"kernel sample {{\n  array box[{sizes}]\n  param {position}\n{outputs}}}\n"


def check_every_order(kernelc, box, positions, tolerance, *options):
    inputs = {"box": box, "p": positions[:, 0] if box.ndim == 1 else positions}
    results = kernelc.run(kernelc.write(every_order(box.ndim)), inputs, *options)
    for order in ORDERS:
        expected = map_coordinates(
            box.astype(float), positions.T.astype(float), order=order, mode="grid-wrap"
        )
        assert results[f"order{order}"].dtype == box.dtype
        assert_allclose(results[f"order{order}"], expected, rtol=0, atol=tolerance, err_msg=f"order {order}")


def positions_around(random, shape, far):
    """Inside the box, in its neighbouring periods, on and halfway between cells, and far away."""
    size = (101, len(shape))
    return np.concatenate(
        [
            random.uniform(0, 1, size) * shape,
            random.uniform(-3, 3, size) * shape,
            random.integers(-20, 20, size) / 2,
            random.uniform(-far, far, size),
            # Subtracting half the stencil from these would round away their last bit.
            random.uniform(0, 2, size) - 2.0 ** random.integers(0, np.log2(far), size),
        ]
    )


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_splines_match_scipy(kernelc, random, shape):
    check_every_order(kernelc, random.standard_normal(shape), positions_around(random, shape, 1e12), 1e-12)


@pytest.mark.parametrize("shape", [(37,), (2, 5), (12, 7, 9)], ids=str)
def test_splines_in_f32(kernelc, random, shape):
    box = random.standard_normal(shape).astype(np.float32)
    positions = positions_around(random, shape, 1e5).astype(np.float32)
    # The quintic pre-filter amplifies by up to 7.5 along each axis, and so it does the rounding.
    tolerance = 7.5 ** len(shape) * 2 * np.finfo(np.float32).eps
    check_every_order(kernelc, box, positions, tolerance, "--precision", "f32")


def test_a_position_that_is_not_finite_disturbs_no_other(kernelc, random):
    inputs = make_inputs.tiling(side=8, nside=1)
    expected = references.tiling(**inputs)["value"]
    for row, value in enumerate([np.nan, np.inf, -np.inf]):
        inputs["direction"][row, row] = value
        expected[row] = np.nan
    assert_allclose(kernelc.run("tiling.dsl", inputs)["value"], expected, rtol=0, atol=1e-12)


def test_the_tiling_example_matches_scipy(kernelc):
    inputs = make_inputs.tiling(side=32, nside=16)
    expected = references.tiling(**inputs)["value"]
    assert_allclose(kernelc.run("tiling.dsl", inputs)["value"], expected, rtol=0, atol=1e-12)


def test_the_example_directions_are_nested_and_cover_the_sphere_evenly():
    fine, coarse = make_inputs.healpix_directions(16), make_inputs.healpix_directions(8)
    assert np.array_equal(np.argmax(fine @ coarse.T, axis=1), np.arange(len(fine)) // 4)
    assert_allclose(fine.T @ fine / len(fine), np.eye(3) / 3, atol=1e-3)
