import array
import gc
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import kernelc

ROWS = np.arange(12.0).reshape(4, 3)
WEIGHTS = np.array([1, 10, 100])


def in_records(values):
    records = np.zeros(len(values), [("id", "u1"), ("r", "f8", 3)])
    records["r"] = values
    return records["r"]


def misaligned(values):
    moved = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    moved[:] = values
    return moved


def read_only(values):
    return np.frombuffer(values.tobytes()).reshape(values.shape)


LAYOUTS = [
    np.copy,
    np.asfortranarray,
    lambda values: values[::-1].copy()[::-1],
    lambda values: values[:, ::-1].copy()[:, ::-1],
    lambda values: np.repeat(values, 2, axis=0)[::2],
    lambda values: np.hstack([values, values])[:, 3:],
    in_records,
    misaligned,
    *(lambda values, code=code: values.astype(code) for code in [*"bBhHiIlLqQefgFDGO", ">f8", ">i2", ">c8"]),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_order_stride_or_type_is_read_anew_by_each_prepared_run(weigh, layout):
    r = layout(ROWS)
    assert weigh.run({"r": r})["y"].tolist() == (ROWS @ WEIGHTS).tolist()
    prepared = weigh.prepare({"r": r})
    r[1] = [7, 8, 9]
    assert prepared.run()["y"][:2].tolist() == [210, 987]


@pytest.mark.parametrize(
    ("r", "y"),
    [
        (2, [222]),
        (True, [111]),
        (np.float32(0.5), [55.5]),
        (Fraction(1, 2), [55.5]),
        ([2**70, 0, 0], [2.0**70]),
        ([[1, 2, 3], (4, 5, 6)], [321, 654]),
        (array.array("i", [1, 2, 3]), [321]),
        (read_only(ROWS[:1]), [210]),
        (np.broadcast_to([1.0, 2, 3], (2, 3)), [321, 321]),
        (np.ma.array([1.0, 2, 3]), [321]),
        (np.zeros((0, 3)), []),
    ],
)
def test_whatever_holds_numbers_is_an_input(weigh, r, y):
    assert weigh.run({"r": r})["y"].tolist() == y


@pytest.mark.parametrize(
    ("r", "message"),
    [
        ("1", "takes numbers"),
        (None, "holds None"),
        ([1, None, 3], "holds None"),
        ([[1, 2, 3], [4]], "not an array of numbers"),
        (np.datetime64("2020"), "takes numbers"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "masked"),
        ([1, 2j, 3], "element 1 is 0\\+2i"),
        (np.zeros((3, 4)), r"has shape \(3, 4\)"),
    ],
)
def test_anything_else_is_refused(weigh, r, message):
    with pytest.raises(kernelc.Error, match=message):
        weigh.run({"r": r})


def test_a_prepared_array_of_objects_is_not_truncated_when_its_type_changes(weigh):
    r = np.array([1, 2, 3], object)
    prepared = weigh.prepare({"r": r})
    r[0] = 0.5
    with pytest.raises(kernelc.Error, match="prepare again"):
        prepared.run()


def test_an_array_that_offers_only_dlpack_is_read_and_written(weigh):
    class Foreign:
        def __init__(self, values):
            self.__dlpack__ = values.__dlpack__
            self.__dlpack_device__ = values.__dlpack_device__

    y = np.zeros(4)
    weigh.run({"r": Foreign(ROWS)}, out={"y": Foreign(y)})
    assert y.tolist() == (ROWS @ WEIGHTS).tolist()


def test_python_copies_neither_inputs_nor_results(weigh):
    r = np.ones((1_000_000, 3))
    tracemalloc.start()
    y = weigh.run({"r": r, "s": r[:, 0]})["y"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < y.nbytes / 10


def test_results_have_their_types_and_outlive_all_else():
    source = """kernel k { param x; output z = complex(x, 1); output big = x > 1; output n = int(x)
                output m = [[x, 0], [0, x]] }"""
    results = dict(kernelc.compile(source, precision="f32").run({"x": [1, 2]}))
    gc.collect()
    assert {name: (values.dtype.name, values.tolist()) for name, values in results.items()} == {
        "z": ("complex64", [1 + 1j, 2 + 1j]),
        "big": ("bool", [False, True]),
        "n": ("int64", [1, 2]),
        "m": ("float32", [[[1, 0], [0, 1]], [[2, 0], [0, 2]]]),
        "status": ("uint8", [0, 0]),
    }
    assert all(values.flags.writeable for values in results.values())


def test_a_prepared_run_keeps_its_arrays_alive(weigh):
    prepared = weigh.prepare({"r": np.ones((100_000, 3))}, out={"y": np.zeros(100_000)})
    gc.collect()
    assert (prepared.run()["y"] == 111).all()


def test_out_is_written_in_place(decay):
    x = np.ones(3)
    results = decay.run({"x": x, "k": [1, 2, 3]}, out={"x": x}, keep="t")
    assert results["x"] is x
    assert results.keys() == {"x", "t", "status"}
    np.testing.assert_allclose(x, np.exp([-1, -2, -3]), rtol=1e-9)


@pytest.mark.parametrize(
    "room", [[0.0, 0.0], np.zeros(2, "f4"), np.zeros(2, ">f8"), np.zeros(4)[::2], read_only(np.zeros(2))]
)
def test_room_that_would_need_a_copy_is_refused(decay, room):
    with pytest.raises(kernelc.Error, match="for the result `x`"):
        decay.run(out={"x": room})


def test_a_prepared_run_follows_a_table_unless_it_is_fixed() -> None:
    model = kernelc.compile("kernel k { array box[n]; output y = spline(box, [1], 3) }")
    box = np.array([0.0, 2.0, 3.0])
    following, fixed = model.prepare({"box": box}), model.prepare({"box": box}, fixed_tables=True)
    box[1] = 1
    np.testing.assert_allclose([following.run()["y"], fixed.run()["y"]], [[1], [2]], rtol=1e-14)
