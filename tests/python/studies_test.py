"""Times, sweeps, repeats, labels and frames, against closed forms."""

import copy
import csv
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kernelc

TIMES = np.array([0.5, 0, 1, 0.25])


@pytest.fixture(scope="module")
def pair():
    """x = [1, 2] exp(-k t)"""
    return kernelc.compile(
        """model pair {
          param k = 1
          state x[2] = [1, 2]
          let total = x[0] + x[1]
          x' = -k * x
          output first = x[0] at [k / 4, k / 2]
          solve { t1 = 1; rtol = 1e-10; atol = 1e-12 }
        }"""
    )


def test_states_are_saved_at_the_times_in_their_order(decay):
    out = decay.run(n=3, times=TIMES)
    assert out["t"].tolist() == TIMES.tolist()
    assert out["t.end"].tolist() == [1, 1, 1]
    np.testing.assert_allclose(out["x"], np.exp(-out["k"][:, None] * TIMES), rtol=1e-8)


def test_times_past_the_end_are_not_passed_over_in_silence(decay):
    with pytest.warns(kernelc.ModelWarning, match="the time 3 lies outside the span of 2 samples"):
        out = decay.run(n=2, times=[1, 3])
    assert np.isnan(out["x"]).tolist() == [[False, True]] * 2
    assert out.stats["x"]["missing"] == [0, 2]
    for t1, outside in ((1, -1), (-1, -2), (-1, 1)):
        with pytest.warns(kernelc.ModelWarning, match=f"the time {outside} lies outside"):
            decay.run({"t1": t1}, times=[outside, t1 / 2])


def test_a_prepared_run_saves_at_times_and_reads_its_arrays_anew(pair):
    k, total = np.array([1.0, 2.0]), np.empty((2, 4))
    prepared = pair.prepare({"k": k}, times=TIMES, out={"total": total})
    k *= 2
    out = prepared.run()
    np.testing.assert_allclose(total, 3 * np.exp(-k[:, None] * TIMES), rtol=1e-8)
    assert out.to_frame(long=True)["total"].tolist() == total.ravel().tolist()
    assert "<svg" in out.plot()


def test_a_table_and_arrays_give_inputs_together(pair):
    t1 = np.array([1.0, 2.0])
    prepared = pair.prepare(pd.DataFrame({"k": [1, 3]}), set={"t1": t1, "x[1]": 5})
    t1 /= 2
    np.testing.assert_allclose(prepared.run()["x"], np.exp([[-0.5], [-3]]) * [1, 5], rtol=1e-8)


def test_rows_are_ordered_by_sweeps_then_inputs_then_repeats(decay):
    table = pd.DataFrame({"who": ["a", "b"], "x": [1, 10]})
    out = decay.run(table, sweep={"t1": [0.5, 2, 1]}, repeat=40_000, keep=["x", "who", "k"], seed=3)
    assert list(out) == ["solve.t1", "who", "x", "k", "status"]
    assert out["solve.t1"][::40_000].tolist() == [0.5, 0.5, 2, 2, 1, 1]
    assert (out["who"].reshape(3, 2, -1) == [["a"], ["b"]]).all()
    np.testing.assert_array_equal(out["k"], decay.run(n=240_000, seed=3)["k"])
    start = np.where(out["who"] == "a", 1, 10)
    np.testing.assert_allclose(out["x"], start * np.exp(-out["k"] * out["solve.t1"]), rtol=1e-8)
    np.testing.assert_allclose(out.row_stats["x"]["mean"], out["x"].reshape(6, -1).mean(axis=1), rtol=1e-12)


def test_parts_are_kept_over_all_the_times(pair):
    out = pair.run(sweep={"x[1]": [3, 4]}, times=TIMES, keep=["x[1]", "first[0]"])
    assert list(out) == ["initial.x[1]", "x[1]", "first[0]", "t.end", "status", "t"]
    np.testing.assert_allclose(out["x[1]"], np.outer([3, 4], np.exp(-TIMES)), rtol=1e-8)
    np.testing.assert_allclose(out["first[0]"], np.exp(-0.25), rtol=1e-8)


def test_a_long_frame_has_each_samples_own_times(pair):
    for options in ({"inputs": {"k": [1, 2]}}, {"sweep": {"k": [1, 2]}}):
        frame = pair.run(keep=["first", "k", "t"], **options).to_frame(long=True)
        assert frame["sample"].tolist() == [0, 0, 1, 1]
        assert frame["t"].tolist() == [0.25, 0.5, 0.5, 1]
        assert frame["t.end"].tolist() == [1] * 4
        np.testing.assert_allclose(frame["first"], np.exp(-frame["k"] * frame["t"]), rtol=1e-8)
    with pytest.raises(kernelc.Error, match="`x` and `first` are saved at different times"):
        pair.run(times=TIMES).to_frame(long=True)
    with pytest.raises(kernelc.Error, match="no result is saved at several times"):
        pair.run(keep="x").to_frame(long=True)


def test_a_graph_may_name_an_input_that_was_not_kept(pair):
    inputs = {"k": np.linspace(1, 2, 30)}
    assert pair.run(inputs).plot(graph="x[0]:k") == pair.run(inputs, keep=["x", "k"]).plot(graph="x[0]:k")


def test_results_do_not_follow_arrays_that_are_refilled(pair, weigh):
    k = np.array([1.0, 2.0])
    out = pair.run({"k": k})
    k *= 10
    assert out.to_frame(long=True)["t"].tolist() == [0.25, 0.5, 0.5, 1]
    s = np.ones(9_000_000)
    out = weigh.run({"r": 1, "s": s})
    s *= 10
    with pytest.raises(kernelc.Error, match="`s` has changed since the run"):
        out.plot(graph="y:s")


def test_a_frame_of_results_lines_up_with_the_frame_of_inputs(decay):
    table = pd.DataFrame({"k": [1.0, 2, 3, 4]}).sort_values("k", ascending=False).iloc[1:]
    for inputs, options in ((table, {}), ({"k": table["k"]}, {}), (table, {"repeat": 1})):
        x = table.assign(x=decay.run(inputs, **options).to_frame()["x"])["x"]
        np.testing.assert_allclose(x, np.exp(-table["k"]), rtol=1e-8)
    joined = decay.run(table, sweep={"t1": [1, 2]}, repeat=2).to_frame().join(table)
    np.testing.assert_allclose(joined["x"], np.exp(-joined["k"] * joined["solve.t1"]), rtol=1e-8)
    with pytest.raises(kernelc.Error, match="different orders"):
        decay.run(table, set={"x": table["k"].sort_values()})


def test_the_later_of_a_whole_and_its_element_wins(command):
    Path("v.dsl").write_text("kernel v { param r[2] = 0; output y = r }")
    Path("v.toml").write_text('model = "v.dsl"\nset = { "r[0]" = 9 }')
    assert "[9, 0]" in command("run", "v.toml")
    assert "[4, 5]" in command("run", "v.toml", "--set", "r=[4,5]")
    assert "[1, 1]" in command("run", "v.dsl", "--set", "r[0]=9", "--set", "r=1")
    assert "[9, 1]" in command("run", "v.dsl", "--set", "r=1", "--set", "r[0]=9")
    assert "cannot be given too" in command("run", "v.dsl", "--sweep", "r=1,2", "--set", "r[0]=9", status=1)
    for options in ({}, {"repeat": 1}):
        assert kernelc.load("v.dsl").run({"r[0]": 9, "r": 1}, **options)["y"].tolist() == [[9, 1]]


def test_words_are_kept_only_where_the_sample_had_them(decay):
    table = pd.DataFrame({"k": ["off", "on"], "x": ["none", "some"], "id": ["1", "2"]})
    options = {"levels": {"k": ["off", "on"], "x": ["none", "some"]}, "keep": ["k", "x", "id"]}
    out = decay.run(table, **options)
    assert (out["k"].tolist(), out["id"].tolist()) == (["off", "on"], ["1", "2"])
    np.testing.assert_allclose(out["x"], [0, np.exp(-1)], rtol=1e-8)
    assert decay.run(table, set={"k": 5}, **options)["k"].tolist() == [5, 5]
    assert decay.run(table, sweep={"k": [5, 6]}, out=Path("out"), **options)["k"].tolist() == [5, 5, 6, 6]
    assert np.load("out/k.npy").tolist() == [5, 5, 6, 6]


def test_the_results_of_a_study_start_the_next_run(decay):
    first = decay.run({"k": 1}, sweep={"x": [1, 2]})
    for second in (decay.run(first, set={"k": 1}), kernelc.study("decay.dsl", first, set={"k": 1})):
        np.testing.assert_allclose(second["x"], np.exp(-2) * np.array([1, 2]), rtol=1e-8)


def test_results_keep_no_file_open(weigh):
    before = len(os.listdir("/proc/self/fd"))
    kept = [weigh.run({"r": 1, "s": np.ones(200_000)}, repeat=1) for _ in range(3)]
    assert len(os.listdir("/proc/self/fd")) == before
    assert "<svg" in kept[0].plot(graph="y:s")


def test_a_heading_means_the_same_with_times():
    model = kernelc.compile("model m { state T = 90; param k = 1; T' = -k * T }")
    with pytest.warns(kernelc.ModelWarning, match="ignoring results.*`t`"):
        assert model.run(pd.DataFrame({"k": [1], "t": [5]}), times=[0, 1])["T"][0, 0] == 90


def test_levels_keep_their_order_and_their_words(decay):
    table = pd.DataFrame({"Tempo": ["off", "on"]}, index=pd.Index(["a", "b"], name="id"))
    options = {"column": {"k": "Tempo"}, "keep": ["k", "x"], "times": [0, 1]}
    out = decay.run(table, levels={"k": {"on": 1, "off": 0}}, **options)
    assert out["k"].tolist() == ["off", "on"]
    np.testing.assert_allclose(out.to_frame(long=True).loc["b", "x"], np.exp([0, -1]), rtol=1e-8)
    for levels in ({"on", "off"}, {"on": 2, "off": 1}):
        with pytest.raises(kernelc.Error, match="must be a list of words"):
            decay.run(table, levels={"k": levels}, **options)
    with pytest.raises(kernelc.Error, match="only a table may"):
        decay.run({"k": ["off", "on"]}, levels={"k": ["off", "on"]})


def test_a_point_among_semicolons_may_mark_thousands(decay):
    Path("doses.csv").write_text("k;x\n1;250\n1;1.000\n")
    with pytest.raises(kernelc.Error, match=r"line 3.*`1.000` may mark thousands"):
        decay.run("doses.csv")
    Path("ids.csv").write_text("k;id\n1;250\n1;1.000\n")
    assert decay.run([Path("ids.csv")], keep="id")["id"].tolist() == ["250", "1.000"]
    Path("doses.csv").write_text("k;x\n1;1.000\n1;2.5\n")
    np.testing.assert_allclose(decay.run("doses.csv")["x"], np.array([1, 2.5]) / np.e, rtol=1e-8)


def test_a_pickle_or_a_copy_keeps_statistics_and_frames(decay):
    out = decay.run(n=5, times=TIMES)
    for other in (pickle.loads(pickle.dumps(out)), copy.deepcopy(out)):
        assert other.stats == out.stats
        pd.testing.assert_frame_equal(other.to_frame(long=True), out.to_frame(long=True))
        with pytest.raises(kernelc.Error, match="pickled"):
            other.plot()


def test_a_failure_is_explained_with_the_inputs_that_it_had():
    model = kernelc.compile("kernel k { param i: int; let a = [1.0, 2.0]; output y = a[i] }")
    i = np.array([0, 7])
    with pytest.warns(kernelc.FailedSamplesWarning):
        out = model.run({"i": i})
    i[:] = 0
    assert "7" in out.explain(1)
    assert out.explain() == out.explain(-1) == out.explain(1)
    with pytest.raises(kernelc.Error, match="no row 2"):
        out.explain(2)


def test_a_run_that_overwrote_its_inputs_is_not_replayed(decay):
    x = np.ones(3)
    with pytest.raises(kernelc.Error, match="over its inputs"):
        decay.run({"x": x}, out={"x": x}).trace(0)


def test_labels_stay_text_in_every_format(decay):
    names = ['Zoë, "Z"', "two\nlines", "007", "-1", "+/-", "", "#1", "=1+1", "@SUM(A1)"]
    table = pd.DataFrame({"who/what": names, "k": 1.0})
    for out in ("out.npz", "out/", "out.csv"):
        assert decay.run(table, keep=["who/what"], out=out)["who/what"].tolist() == names
    assert np.load("out.npz")["who/what"].tolist() == np.load("out/who%2Fwhat.npy").tolist() == names
    with open("out.csv", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["who/what", *names[:-2], "'=1+1", "'@SUM(A1)"]


def test_a_list_of_tolerances_is_not_taken_for_scipys_in_silence(pair):
    with pytest.warns(kernelc.ModelWarning, match="one `atol` for each of 2 samples"):
        assert pair.run({"atol": np.array([1e-3, 1e-9])}).report.samples == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweep": {"k": []}}, "the list is empty"),
        ({"sweep": {"k": [[1, 2], [3, 4]]}}, "one list of numbers"),
        ({"sweep": {"kk": [1]}}, "did you mean `k`"),
        ({"sweep": {"x[2]": [1]}}, r"x\[2\]"),
        ({"sweep": {"k": [1]}, "inputs": {"k": 2}}, "drop one of them"),
        ({"sweep": {"k": [1]}, "out": {"x": np.empty((1, 2))}}, "does not go with `sweep`"),
        ({"times": [0, np.nan]}, "finite"),
        ({"times": "0:1"}, "LO:HI:COUNT"),
        ({"keep": "x[2]"}, "no element"),
        ({"keep": "totl"}, "did you mean `total`"),
        ({"repeat": 0}, "from 1"),
        ({"n": 2, "trace": "t.csv"}, "follows one sample"),
        ({"times": Path("t.csv"), "out": "t.csv"}, "t.csv"),
        ({"column": {"k": "Rate"}}, "Rate"),
        ({"resume": True}, "needs a folder"),
    ],
)
def test_wrong_options_are_refused(pair, options, message):
    Path("t.csv").write_text("1\n")
    with pytest.raises(kernelc.Error, match=message):
        pair.run(**options)
    assert Path("t.csv").read_text() == "1\n"


def test_what_progress_raises_ends_a_study_and_its_folder_resumes(decay):
    def stop(finished, samples):
        if finished > 0:
            raise KeyboardInterrupt

    options = {"n": 3_000_000, "keep": "k", "set": {"t1": 0.01}}
    for out in ("cut.csv", "cut/"):
        with pytest.raises(KeyboardInterrupt):
            decay.run(out=out, progress=stop, **options)
    assert sorted(os.listdir()) == ["cut", "decay.dsl"]
    np.testing.assert_array_equal(
        decay.run(out="cut/", resume=True, **options)["k"], decay.run(**options)["k"]
    )


LARGE = """
import resource, sys, kernelc
model = kernelc.compile("kernel k { param u = uniform(0, 1); output y = u^2 }")
def peak_of(n):
    folder = f"{n}/" if sys.argv[1] == "folder" else None
    out = kernelc.study(model, n=n // 100, repeat=100, keep="y", out=folder)
    assert abs(out.stats["y"]["mean"] - 1 / 3) < 1e-3 and "<svg" in out.plot() and "<svg" in out.plot("y")
    assert ("y" in out) == (sys.argv[1] == "folder")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(peak_of(8_000_000), peak_of(24_000_000))
"""


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizers have memory of their own")
@pytest.mark.parametrize("where", ["nowhere", "folder"])
def test_the_memory_of_a_study_does_not_grow(python, where):
    small, large = map(float, python("-c", LARGE, where).split())
    assert large < small + 30  # The results grow by 137 MiB.


def test_results_that_were_not_held_say_how_to_get_them(weigh):
    out = kernelc.study(weigh, {"r": 1}, n=8_000_000)
    assert out.stats["y"]["max"] == 111
    assert pickle.loads(pickle.dumps(out)).stats == out.stats
    assert "not held" in repr(out)
    for ask in (lambda: out["y"], out.to_frame):
        with pytest.raises(KeyError, match="out='FOLDER/'"):
            ask()


SHARED = """
import kernelc
for name in ("a", "b"):
    out = kernelc.study("decay.dsl", n=50_000, out=f"{name}.npz", mpi=True)
    if out:
        print(out.report.samples)
"""


def test_processes_of_mpirun_share_one_study_after_another(monkeypatch):
    if not shutil.which("mpirun") or not (Path(kernelc.__file__).parent / "bin/kernelc-mpi.so").exists():
        pytest.skip("the MPI component was not built")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    kernelc.study("decay.dsl", n=50_000, out="alone.npz")
    local = "--oversubscribe --bind-to none --mca btl self,tcp --mca btl_tcp_if_include lo"
    words = [
        "mpirun",
        *local.split(),
        "--mca",
        "oob_tcp_if_include",
        "lo",
        "-n",
        "2",
        sys.executable,
        "-c",
        SHARED,
    ]
    assert (
        subprocess.run(words, capture_output=True, text=True, timeout=300, check=True).stdout == "50000\n" * 2
    )
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes() == Path("alone.npz").read_bytes()


def test_a_study_on_a_gpu(stand_in):
    out = kernelc.load("decay.dsl").run(sweep={"k": [1, 2]}, repeat=2, times=TIMES, device="cuda")
    assert out.report.device == "cuda"
    np.testing.assert_allclose(out["x"], np.exp(-np.outer([1, 1, 2, 2], TIMES)), rtol=1e-8)
