"""Tables as NONMEM's users save them."""

from pathlib import Path

import numpy as np
import pytest

SOURCE = """
kernel doses {
  param TIME[n]; param AMT[n]
  output moment = sum(TIME[j] * AMT[j] for j in 0..n if not isnan(AMT[j]))
}"""
ROWS = "1,2,100\n1,3,.\n1,5,10\n7,4,.\n7,6,50\n"
MARKED = "C,ID,TIME,AMT\n.,1,2,100\nC,1,2.5,wrong dose\n.,1,3,.\n,1,5,10\nC late,9,1,1\n0,7,4,.\n.,7,6,50\n"
COMMAND = "doses.dsl --in table.csv --by ID --out out.npz"


@pytest.fixture(autouse=True)
def _model(kernelc):
    Path("doses.dsl").write_text(SOURCE)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("#ID,TIME,AMT\n" + ROWS, ""),
        (("#ID,TIME,AMT\n" + ROWS).replace(",", "  "), ""),
        (("ID,TIME,AMT\n" + ROWS).replace(",", " "), ""),
        ("ID,TIME,AMT\n# 1,1,.\n" + ROWS, ""),
        ('"#ID","TIME","AMT"\n' + ROWS, "taking `#ID` for `ID`"),
        ("@ID,TIME,AMT\n" + ROWS, "taking `@ID` for `ID`"),
        ("id,time,amt\n" + ROWS, "taking `id` for `ID`"),
        (MARKED, "leaving out 2 rows marked `C`"),
    ],
)
def test_each_form_gives_the_same_subjects(kernelc, text, warning):
    Path("table.csv").write_text(text)
    said = kernelc.run(COMMAND).stderr
    assert warning in said if warning else said == ""
    with np.load("out.npz") as results:
        assert [results[name].tolist() for name in ("ID", "n", "moment")] == [[1, 7], [3, 2], [250, 300]]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("ID,TIME,AMT\n#1,1,.\n" + ROWS, "line 2, column 1: this may be a comment or a row"),
        ("C,ID,TIME,AMT\nB,1,2,3\nC,2,2,3\n", "line 3, column 1: the column `C` holds both"),
        (MARKED + ".,7,8,x\n", "line 9, column 4"),
        ("id,Id,TIME,AMT\n1,2,3,4\n", "has no column `ID`"),
    ],
)
def test_what_is_unclear_is_refused(kernelc, text, error):
    Path("table.csv").write_text(text)
    assert error in kernelc.refusal(COMMAND)


def test_a_column_c_that_is_kept_marks_nothing(kernelc):
    Path("table.csv").write_text("C,ID,TIME,AMT\nC,1,2,3\n")
    kernelc.run(COMMAND + " --keep C,moment")
    with np.load("out.npz") as results:
        assert results["moment"].tolist() == [6]


@pytest.mark.usefixtures("_stand_in")
def test_the_example_gives_the_same_on_a_gpu(kernelc):
    files = [kernelc.examples / "population.dsl", "--in", kernelc.examples / "population.csv"]
    for device in "cpu", "cuda":
        kernelc.run([*files, "--by", "ID", "--device", device, "--out", f"{device}.npz"])
    with np.load("cpu.npz") as cpu, np.load("cuda.npz") as gpu:
        np.testing.assert_allclose(gpu["conc"], cpu["conc"], rtol=1e-5, atol=1e-6)
        assert np.isfinite(cpu["conc"]).sum() == 24
