"""Params whose length differs by sample, `by`, and results of such lengths."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kernelc

MODES = ["graph", "compacted", "reordered", "persistent"]
DOSED = """model dosed {
  param given[m]; param amounts[m]
  param times[n]; param seen[n]
  param k = 1.0
  state x = 0
  x' = -k * x
  at given[i] for i in 0..m { x += amounts[i] }
  output level = x at times
  output slope = diff(level, k)
  output misfit = sum((level - seen)^2)
  solve { t1 = 6; rtol = 1e-10 }
}"""
TOTALS = "kernel totals { param x[n]; param w = 1.0; output total = w * sum(x); output twice = 2 * x }"
TABLE = pd.DataFrame({"ID": ["b", "a", "b", "c", "b"], "x": [1.0, 2, 3, 4, 5], "w": [10, 20, 10, 30, 10]})


@pytest.fixture(scope="module")
def totals():
    return kernelc.compile(TOTALS)


@pytest.fixture(scope="module")
def subjects():
    rng = np.random.default_rng(0)
    given = [rng.uniform(0, 5, m) for m in rng.integers(0, 5, 45)]
    times = [rng.uniform(0, 6, n) for n in [0, *rng.integers(0, 9, 43), 300]]
    return {
        "given": given,
        "amounts": [1 + t for t in given],
        "times": times,
        "seen": [np.cos(t) for t in times],
        "k": rng.uniform(0.2, 2, 45),
    }


def assert_closed_form(out, subjects, rtol):
    for row, (given, amounts, times, seen, k) in enumerate(zip(*subjects.values(), strict=True)):
        since = times[:, None] - given
        parts = np.where(since > 0, amounts * np.exp(-k * since), 0)
        assert out["n"][row] == len(times)
        np.testing.assert_allclose(out["level"][row, : len(times)], parts.sum(1), rtol=rtol)
        np.testing.assert_allclose(
            out["slope"][row, : len(times)], -(parts * since).sum(1), rtol=rtol, atol=rtol
        )
        assert np.isnan(out["level"][row, len(times) :]).all()
        assert out["misfit"][row] == pytest.approx(np.sum((parts.sum(1) - seen) ** 2), rel=rtol)


def test_each_subject_has_its_own_doses_and_times_in_every_mode(subjects):
    model = kernelc.compile(DOSED)
    usual = model.run(subjects)
    assert_closed_form(usual, subjects, 1e-8)
    for mode in MODES:
        for name, values in model.run(subjects, mode=mode, threads=1).items():
            np.testing.assert_array_equal(values, usual[name], err_msg=f"{name} in {mode}")


def test_in_single_precision(subjects):
    assert_closed_form(
        kernelc.compile(DOSED, precision="f32").run(subjects, set={"rtol": 1e-6}), subjects, 2e-3
    )


def test_on_the_gpu_whole_and_in_chunks(stand_in, subjects):
    model = kernelc.compile(DOSED)
    for mode in MODES:
        assert_closed_form(model.run(subjects, device="cuda", mode=mode), subjects, 1e-8)
    many = {name: [*values] * 200 for name, values in subjects.items()}
    whole = model.prepare(many, device="cuda").run()
    chunked = model.prepare(many, device="cuda", gpu_memory=1 << 20).run()
    assert json.loads(chunked.to_json())["samples"] == 9000
    for name in ("level", "slope", "misfit"):
        np.testing.assert_array_equal(chunked[name], whole[name])


def test_a_subject_that_turns_stiff_keeps_its_rows():
    model = kernelc.compile(
        """model m {
          param times[n]; param fast
          state x = 0
          x' = fast * (1 - x)
          output y = x at times
          output total = sum(y)
          solve { t1 = 5 }
        }"""
    )
    times, fast = [np.array([1.0, 2]), np.array([1e-7, 3, 4]), np.array([0.5])], [1, 1e7, 2]
    out = model.run({"times": times, "fast": fast})
    assert out.report.stiff == 1
    expected = [np.sum(1 - np.exp(-rate * t)) for rate, t in zip(fast, times, strict=True)]
    np.testing.assert_allclose(out["total"], expected, rtol=1e-5)


def test_every_form_of_the_same_rows_gives_the_same(totals):
    nan = np.nan
    TABLE.to_csv("rows.csv", index=False)
    w = [10, 20, 30]
    runs = [
        totals.run(TABLE, by="ID"),
        totals.run("rows.csv", by="ID"),
        totals.run({"x": [[1, 3, 5], [2], [4]], "w": w}),
        totals.run({"x": [1, 3, 5, 2, 4], "n": [3, 1, 1], "w": w}),
        totals.run({"x": [[1, 3, 5], [2, nan, nan], [4, 7, 7]], "n": [3, 1, 1], "w": w}),
    ]
    assert runs[0]["ID"].tolist() == ["b", "a", "c"]
    for out in runs:
        assert out["total"].tolist() == [90, 40, 120]
        np.testing.assert_array_equal(out["twice"], [[2, 6, 10], [4, nan, nan], [8, nan, nan]])


def test_arrays_without_lengths_are_shared_or_have_a_row_for_each_sample(totals):
    assert totals.run({"x": [1, 2, 3], "w": [1, 2]})["total"].tolist() == [6, 12]
    assert totals.run({"x": [[1, 2, 3], [4, 5, 6]]})["total"].tolist() == [6, 15]


def test_a_prepared_run_gives_its_rows_end_to_end(totals):
    x = np.array([1.0, 3, 5, 2])
    prepared = totals.prepare({"x": x, "n": np.array([3, 0, 1])})
    assert prepared.run()["twice"].tolist() == [2, 6, 10, 4]
    x[3] = 7
    assert prepared.run()["total"].tolist() == [9, 0, 7]


def test_sweeps_and_repeats_take_whole_subjects(totals):
    out = totals.run(TABLE[["ID", "x"]], by="ID", sweep={"w": [1, 2]}, repeat=2)
    assert out["total"].tolist() == [9, 9, 2, 2, 4, 4, 18, 18, 4, 4, 8, 8]
    assert out["ID"].tolist() == list("bbaacc") * 2


def test_files_have_a_line_for_each_entry_or_padding(totals):
    for out in ("out.csv", "out.npz", "out/"):
        results = totals.run(TABLE, by="ID", out=out)
    written = pd.read_csv("out.csv")
    assert written["ID"].tolist() == list("bbbac")
    assert written["twice"].tolist() == [2, 6, 10, 4, 8]
    assert results.to_frame(long=True)["twice"].tolist() == [2, 6, 10, 4, 8]
    np.testing.assert_array_equal(np.load("out.npz")["twice"], np.load("out/twice.npy"))
    assert np.load("out.npz")["n"].tolist() == [3, 1, 1]
    resumed = totals.run(TABLE, by="ID", out="out/", resume=True)
    assert resumed.stats["twice"]["mean"] == 6


def test_tables_are_joined_on_the_column():
    Path("doses.csv").write_text("ID,given,amounts\n2,1,5\n1,0,2\n2,2,1\n")
    Path("levels.csv").write_text("ID,times,seen\n1,1,0\n2,3,0\n3,1,0\n1,2,0\n")
    out = kernelc.compile(DOSED).run(["doses.csv", "levels.csv"], by="ID")
    first = dict(zip(out["ID"].tolist(), out["level"][:, 0], strict=True))
    assert first == pytest.approx({1: 2 / np.e, 2: 5 / np.e**2 + 1 / np.e, 3: 0})


def test_another_table_needs_no_new_compile(command):
    Path("totals.dsl").write_text(TOTALS)
    caches = []
    for table in (TABLE, pd.concat([TABLE] * 7)):
        table.to_csv("rows.csv", index=False)
        caches.append(
            json.loads(command("run", "totals.dsl", "--in", "rows.csv", "--by", "ID", "--json"))["cache"]
        )
    assert caches[1] == "hit"


def test_a_built_module_takes_rows():
    Path("totals.dsl").write_text(TOTALS)
    kernelc.build("totals.dsl", "built")
    assert kernelc.load("built/totals.so").run(TABLE, by="ID")["total"].tolist() == [90, 40, 120]


def test_a_failure_is_explained_from_the_samples_own_rows():
    model = kernelc.compile("kernel k { param x[n]; output third = x[2] }")
    with pytest.warns(kernelc.FailedSamplesWarning, match="2 of 3"):
        out = model.run({"x": [[1, 2, 3], [4, 5], []]})
    assert out["third"][0] == 3
    assert "length = 2" in out.explain(1)


@pytest.mark.parametrize(
    ("text", "by", "message"),
    [
        ("ID,x,w\n1,1,5\n2,1,5\n1,2,6\n", "ID", r"line 4.*`w`"),
        ("ID,x\n1,1\n,2\n", "ID", "line 3"),
        ("ID,x\n1,1\n", "IDs", "`ID`"),
        ("ID,x\n1,1\n2,3\n", None, "tells the samples apart"),
    ],
)
def test_a_bad_table_is_refused_with_the_place(totals, text, by, message):
    Path("rows.csv").write_text(text)
    with pytest.raises(kernelc.Error, match=message):
        totals.run("rows.csv", by=by)


@pytest.mark.parametrize("lengths", [[2, 2], [4, -1]])
def test_lengths_must_add_up_to_the_rows(totals, lengths):
    with pytest.raises(kernelc.Error, match="`n`"):
        totals.run({"x": [1, 2, 3], "n": lengths})
