import numpy as np
import pandas as pd
import pytest

import kernelc

ELEMENTS = {"r[2]": [3, 6], "r[0]": [1, 4], " r[1] ": [2.0, 5.0]}


def test_a_row_is_a_sample(weigh, decay):
    frame = pd.DataFrame({**ELEMENTS, "s": pd.array([1, 2], "Int64")}, index=[9, 4])
    assert weigh.run(frame)["y"].tolist() == [321, 1308]
    assert weigh.run(pd.DataFrame({"r": [[1, 2, 3], np.array([4, 5, 6])]}))["y"].tolist() == [321, 654]
    assert weigh.run({"r": frame[["r[0]", " r[1] ", "r[2]"]], "s": frame["s"]})["y"].tolist() == [321, 1308]
    assert weigh.run(pd.DataFrame({"r": [1, 2, 3]}))["y"].tolist() == [111, 222, 333]
    assert weigh.run(frame.iloc[:0])["y"].shape == (0,)
    x = decay.run(pd.DataFrame({"k": [1, 2], "t1": [3, 1]}))["x"]
    np.testing.assert_allclose(x, np.exp([-3, -2]), rtol=1e-9)


def test_matrices_and_arrays_come_from_columns_too():
    model = kernelc.compile("kernel k { array a[n, 2]; param m[1, 2]; output y = m[0, 1] * a[1, 0] }")
    frame = pd.DataFrame({"a[0]": [1, 2], "a[1]": [3, 4], "m[0, 0]": [0, 0], "m[0][1]": [5, 6]})
    assert model.run(frame)["y"].tolist() == [10, 12]


def test_other_columns_get_a_warning(decay):
    with pytest.warns(kernelc.ModelWarning, match="ignoring `note`") as caught:
        assert decay.run(pd.DataFrame({"k": [1, 2], "note": ["a", None]})).report.samples == 2
    assert caught[0].filename == __file__


def test_headings_follow_the_rules_of_files(decay):
    for heading in ("K", "k (1/s)"):
        with pytest.warns(kernelc.ModelWarning):
            np.testing.assert_allclose(
                decay.run(pd.DataFrame({heading: [1, 2]}))["x"], np.exp([-1, -2]), rtol=1e-9
            )
    nearly = pd.DataFrame({"k": [1, 2], "rtoll": [1e-3, 1e-3]})
    with pytest.raises(kernelc.Error, match="`rtoll` nearly names `rtol`") as caught:
        decay.run(nearly)
    assert caught.value.__notes__ == ["In Python, `--column` is the option `column=`."]
    with pytest.warns(kernelc.ModelWarning):
        assert (
            decay.run(nearly, set={"rtol": 1e-3})["x"].tolist()
            == decay.run(nearly, column={"rtol": "rtoll"})["x"].tolist()
        )


def test_arrays_that_give_no_input_are_refused(decay: kernelc.Model) -> None:
    kernel = kernelc.compile("kernel k { param a = 1; output y = a }")
    with pytest.raises(kernelc.Error, match="none of these arrays is an input"):
        kernel.run(kernel.run({"a": [1, 2]}))
    with pytest.raises(kernelc.Error, match="gives no input of `decay`"):
        decay.run(pd.DataFrame({"mass": [1, 2]}))


def test_a_missing_value_fails_its_sample(decay):
    with pytest.warns(kernelc.FailedSamplesWarning):
        status = decay.run(pd.DataFrame({"k": pd.array([1, None], "Float64")}))["status"]
    assert status.tolist() == [kernelc.Status.ok, kernelc.Status.non_finite]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"r[0]": [1], "r[2]": [1]}), r"lacks `r\[1\]`"),
        (pd.DataFrame({**ELEMENTS, "r[3]": [1, 1]}), r"no element `r\[3\]`"),
        (pd.DataFrame({**ELEMENTS, "r[1]": [1, 1]}), "repeats"),
        (pd.DataFrame([[1, 2]], columns=["s", "s"]), "repeats"),
        (pd.DataFrame({**ELEMENTS, "s": ["1", "two"]}), "row 1 of `s`.*`two` is not a number"),
        (pd.DataFrame({"r": [[1, 2, 3], [1]]}), "row 0 of `r`"),
        (pd.DataFrame(np.zeros((2, 3))), "gives no input of `weigh`"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(weigh, frame, message):
    with pytest.raises(kernelc.Error, match=message):
        weigh.run(frame)


def test_an_index_that_names_an_input_gives_it(weigh):
    frame = pd.DataFrame({"s": [2.0, 3], "r": [[1, 0, 0]] * 2}).set_index("s")
    assert weigh.run(frame)["y"].tolist() == [2, 3]
    assert weigh.run(frame[:0])["y"].shape == (0,)


def test_complex_columns_are_read_as_the_command_writes_them():
    model = kernelc.compile("kernel k { param z: complex = 0; output y = z }")
    assert model.run(pd.DataFrame({"z.im": [2], "z.re": [1]}))["y"].tolist() == [1 + 2j]
    with pytest.raises(kernelc.Error, match=r"z\.im"):
        model.run(pd.DataFrame({"z.re": [1]}))


def test_labels_in_a_dict_are_followed_or_refused(weigh):
    frame = pd.DataFrame({"r[2]": [1.0, 0, 0], "r[1]": 0, "r[0]": [0, 1, 2], "s": [1, 2, 3]})
    r = frame.drop(columns="s")
    assert weigh.run({"r": r, "s": frame.s})["y"].tolist() == [100, 2, 6]
    with pytest.raises(kernelc.Error, match="different orders"):
        weigh.run({"r": r, "s": frame.s[::-1]})
    with pytest.raises(kernelc.Error, match="one shared value"):
        weigh.run({"r": frame["r[0]"], "s": frame.s})


def test_large_ints_survive_columns_of_other_types():
    model = kernelc.compile("kernel k { param r[2]: int; output y = r }")
    assert model.run(pd.DataFrame({"r[0]": [2**53 + 1], "r[1]": [2.0]}))["y"].tolist() == [[2**53 + 1, 2]]


def test_rows_that_nonmem_would_leave_out_are_refused():
    model = kernelc.compile("kernel total { param AMT[n]; output y = sum(AMT) }")
    frame = pd.DataFrame({"C": [None, "C"], "ID": [1, 1], "AMT": [5, 7]})
    with pytest.raises(kernelc.Error, match="row 1 of `C`: NONMEM leaves"):
        model.run(frame, by="ID")
    with pytest.warns(kernelc.ModelWarning, match="ignoring `C`"):
        assert model.run(frame[frame["C"] != "C"], by="ID")["y"].tolist() == [5]
