"""Runs of several pieces: their inputs, statistics and memory."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROWS = 700_001
measures_memory = pytest.mark.skipif(
    "ASAN_OPTIONS" in os.environ, reason="the sanitizers have memory of their own"
)


def peak_mebibytes(kernelc, command):
    # A child's peak starts from its parent's size, so a small process starts it.
    measure = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""
    return int(subprocess.check_output([sys.executable, "-c", measure, kernelc.path, *command.split()]))


@pytest.mark.parametrize(
    "dtype", ["?", "i1", ">i2", "<u4", ">u8", "f2", ">f4", "f8", ">f8", np.longdouble, ">c8", np.clongdouble]
)
@pytest.mark.parametrize(("order", "save"), [("C", np.savez), ("F", np.savez_compressed)])
def test_numpy_files_of_any_type_and_order(kernelc, dtype, order, save):
    r = np.array(np.arange(3 * 70_001).reshape(-1, 3) % 101, dtype, order=order)
    save("in.npz", r=r)
    kernelc.run("sum.dsl --in in.npz --keep r --out out.npz")
    np.testing.assert_array_equal(np.load("out.npz")["r"], r.real)


def test_inputs_from_files_and_sweeps_meet_in_the_right_rows(kernelc):
    a = np.arange(ROWS) / 8
    r = np.asfortranarray(np.arange(3.0 * ROWS).reshape(-1, 3))
    Path("a.csv").write_text("a\n" + "\n".join(map(str, a)))
    np.save("r.npy", r)
    for out in ("out/", "out.npz"):
        kernelc.run(f"sum.dsl --in a.csv --set r=@r.npy --sweep b=0:2:3 --out {out}")
    expected = (a + r[:, 2] + 10 * np.arange(3)[:, None]).ravel()
    np.testing.assert_array_equal(np.load("out/y.npy"), expected)
    np.testing.assert_array_equal(np.load("out.npz")["y"], expected)


def test_a_bad_value_far_into_a_file_is_found_before_the_run(kernelc):
    a = np.zeros(ROWS, complex)
    a[600_000] = 1j
    np.save("a.npy", a)
    assert "element 600000" in kernelc.refusal("sum.dsl --set a=@a.npy --out out/")
    assert not Path("out").exists()


def test_statistics_match_numpy_within_their_stated_error_on_any_threads(kernelc):
    Path("k.dsl").write_text(
        "kernel k { param x = normal(0, 1); param u = uniform(0, 1); let list = [1.0, 2.0]\n"
        "output y = exp(3 * x) * list[int(2.002 * u)] }"
    )
    command = "k.dsl -n 3000000"
    report = kernelc.report(f"{command} --threads 1 --out out/", status=3)
    assert report["stats"] == kernelc.report(f"{command} --threads 3 --mode graph", status=3)["stats"]
    is_ok = np.load("out/status.npy") == 0
    assert report["status"] == {"ok": is_ok.sum(), "invalid": (~is_ok).sum()}
    assert [each["sample"] for each in report["failures"]] == np.flatnonzero(~is_ok)[:5].tolist()
    for name, stats in report["stats"].items():
        values = np.load(f"out/{name}.npy")[is_ok]
        exact = np.quantile(values, [0.05, 0.5, 0.95])
        assert 0 < stats["quantile_error"] < 2e-3 * abs(exact).max()
        assert abs([stats["p05"], stats["p50"], stats["p95"]] - exact).max() <= stats["quantile_error"]
        assert (stats["min"], stats["max"]) == (values.min(), values.max())
        np.testing.assert_allclose([stats["mean"], stats["sd"]], [values.mean(), values.std(ddof=1)], 1e-11)
    assert "p error" in kernelc.run(command, status=3).stdout


def test_each_replay_command_gives_its_samples_bits(kernelc):
    Path("it's here.dsl").write_text(
        "model other { state x = 1; x' = 0; solve { t1 = 1 } }\n"
        "model m { array w[n]; param p; param q[2]; param s; param u = uniform(1, 2); state y = 1\n"
        "y' = (p * q[1] * w[1] + s) * u * y^2; solve { t1 = 1 } }"
    )
    np.savez("in.npz", w=np.arange(20) / 10, q=np.outer([0.1, 1 / 3, 7], [1, 1]))
    options = "--name m --in in.npz --set s=0.25 --sweep p=-1:30:4 --seed 5 --first 40 --precision f32"
    done = kernelc.run(["it's here.dsl", *options.split(), "--out", "all.npz"], status=3)
    whole = np.load("all.npz")
    commands = [
        shlex.split(line.split("replay: ")[1]) for line in done.stderr.splitlines() if "replay: " in line
    ]
    assert len(commands) >= 3
    for words in commands:
        kernelc.run([*words[2:], "--out", "one.npz"], status=3)
        row = int(words[words.index("--first") + 1]) - 40
        for name, values in np.load("one.npz").items():
            assert values[0].tobytes() == whole[name][row].tobytes()


@pytest.mark.parametrize(
    "options",
    [
        "-n 100000000",
        "--sweep a=0:1:100000000 --plot line.svg --json",
        "--set a=@a.npy --sweep b=0:1:2 --keep a --precision f32 --out out/",
    ],
)
@measures_memory
def test_memory_does_not_grow_with_the_samples(kernelc, options):
    np.lib.format.open_memmap("a.npy", "w+", "i1", (50_000_000,))
    assert peak_mebibytes(kernelc, f"run sum.dsl {options}") < 200
    shutil.rmtree("out", ignore_errors=True)


@measures_memory
def test_ten_million_fits_take_no_more_memory(kernelc):
    Path("k.dsl").write_text(
        "kernel k { param y[8] = normal(zeros(8), 1); param a = 1; output f = a + zeros(8) }"
    )
    assert peak_mebibytes(kernelc, "fit k.dsl -n 1e7 --fit a --match f=y") < 200


@measures_memory
def test_memory_follows_the_rows_that_exist(kernelc):
    Path("k.dsl").write_text("kernel k { param x[n]; output twice = 2 * x }")
    subjects = np.r_[np.repeat(np.arange(1, 50_001), 10), np.zeros(10_000, int)]
    np.savetxt("rows.csv", np.c_[subjects, subjects], "%d", ",", header="ID,x", comments="")
    # Padding would take 4 GB.
    assert peak_mebibytes(kernelc, "run k.dsl --in rows.csv --by ID --out out.csv") < 200
    written = np.loadtxt("out.csv", delimiter=",", skiprows=1, usecols=(0, 2))
    np.testing.assert_array_equal(written, np.c_[subjects, 2 * subjects])


@pytest.mark.usefixtures("_stand_in")
def test_a_gpu_gives_the_same_bits_in_pieces(kernelc):
    for out in ("out/", "out.npz"):
        kernelc.run(f"decay.dsl --sweep t1=0.01:0.02:2 -n 9000 --device cuda --mode compacted --out {out}")
    for name, values in np.load("out.npz").items():
        np.testing.assert_array_equal(np.load(f"out/{name}.npy"), values)
