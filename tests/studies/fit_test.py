"""Fits from the command line."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

LINE = """kernel line {
  param x[n]; param y[n]; param slope = 1.0; param offset = 0.0
  output f = slope * x + offset
}"""
FIT = "line.dsl --in wells.csv --by well --fit slope,offset --match f=y"


@pytest.fixture(autouse=True)
def wells(kernelc):
    Path("line.dsl").write_text(LINE)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"well": rng.choice(["A1", "<b>&", "C3"], 60), "x": rng.uniform(0, 1, 60)})
    table["y"] = 2 * table["x"] + table["well"].str.len() + rng.normal(0, 0.1, 60)
    table.to_csv("wells.csv", index=False)
    return table


def test_a_table_of_fits_agrees_with_numpy(kernelc, wells):
    kernelc.run(f"{FIT} --keep slope,offset,slope.se --out fits.csv", verb="fit")
    fits = pd.read_csv("fits.csv").set_index("well")
    assert list(fits) == ["slope", "offset", "slope.se", "fit.converged", "status"]
    for well, rows in wells.groupby("well"):
        values, covariance = np.polyfit(rows["x"], rows["y"], 1, cov=True)
        np.testing.assert_allclose(
            fits.loc[well].iloc[:3].astype(float), [*values, covariance[0, 0] ** 0.5], rtol=1e-8
        )


def test_a_fit_that_does_not_converge_gives_status_3(kernelc):
    with Path("wells.csv").open("a") as table:
        table.write("empty,0.5,\n")
    done = kernelc.run(FIT, 3, verb="fit")
    assert "4 samples, all ok; 3 converged" in done.stdout
    assert "1 of 4 fits did not converge: sample 3 (well `empty`)" in done.stderr
    assert kernelc.report(FIT, status=3, verb="fit")["unconverged"] == 1


def test_a_start_outside_its_bounds_is_an_error_with_its_place(kernelc, wells):
    wells.assign(slope=np.where(wells["well"] == "C3", 9, 1)).to_csv("wells.csv", index=False)
    message = kernelc.refusal(FIT.replace("slope,", "slope=0:5,") + " --out fits.csv", verb="fit")
    assert "wells.csv: sample" in message
    assert "(well `C3`) starts `slope` at 9, outside its bounds 0:5" in message
    assert not Path("fits.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--fit is required"),
        ("--fit slope", "--match"),
        ("--fit slope=3 --match f=y", "--set slope=1"),
        ("--fit slope --match f=y --shared slope --repeat 2", "the same data several times"),
        ("--fit slope --match f=y --shared slope --sweep offset=0,1", "the same data several times"),
    ],
)
def test_half_a_fit_is_wrong_usage(kernelc, options, message):
    assert message in kernelc.refusal(f"line.dsl --in wells.csv --by well {options}", 2, verb="fit")


def test_the_plot_shows_each_fit_against_its_data(kernelc):
    kernelc.run(f"{FIT} --keep slope --plot fits.svg", verb="fit")
    texts = [element.text for element in ElementTree.parse("fits.svg").iter()]
    assert {"well A1", "well <b>&", "well C3", "x", "f"} <= set(texts)


def test_a_study_file_and_a_built_module_give_the_same_bytes(kernelc):
    kernelc.run(f"{FIT} --shared slope --out source.npz", verb="fit")
    options = "--fit offset,slope --match f=y --shared slope"
    subprocess.run([kernelc.path, "build", "line.dsl", "-o", "built", *options.split()], check=True)
    Path("fit.toml").write_text(
        'model = "built/line.so"\nin = "wells.csv"\nby = "well"\n'
        'fit = ["slope", "offset"]\nmatch = "f=y"\nshared = "slope"\nout = "built.npz"\n'
    )
    kernelc.run("fit.toml", verb="fit")
    assert Path("built.npz").read_bytes() == Path("source.npz").read_bytes()
    message = kernelc.refusal(FIT.replace("line.dsl", "built/line.so"), verb="fit")
    assert "build it with `--fit offset,slope --match f=y`" in message


def test_a_folder_is_not_resumed_by_another_fit(kernelc):
    kernelc.run(f"{FIT} --out out/", verb="fit")
    assert kernelc.report(f"{FIT} --out out/ --resume", verb="fit")["resumed"] == 3
    assert "fitted or matched has changed" in kernelc.refusal(f"{FIT} --sd x --out out/ --resume", verb="fit")


@pytest.mark.usefixtures("_mpi")
def test_ranks_give_what_one_process_does(kernelc, wells):
    pd.concat(wells.assign(well=wells["well"] + str(i)) for i in range(500)).to_csv("wells.csv", index=False)
    kernelc.run(f"{FIT} --shared slope --out one.npz", verb="fit")
    kernelc.run(f"{FIT} --shared slope --out two.npz", verb="fit", ranks=2)
    assert Path("one.npz").read_bytes() == Path("two.npz").read_bytes()
