"""The command and Python give the same bytes, for every option."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kernelc

SPRING = """
model spring {
  param k = 4
  param damping = 0
  param kick = normal(0, 0.1)
  state r[2] = [1, kick]
  let energy = (k * r[0]^2 + r[1]^2) / 2
  r' = [r[1], -k * r[0] - damping * r[1]]
  output highest = peak(r[0])
  solve { t1 = 2; rtol = 1e-10; atol = 1e-12 }
}
kernel other { param a = 1; output b = 2 * a }
"""
TABLE = 'id,Stiffness (N/m),damping\n007,1,none\n"b, c",9,some\n'
READ_TABLE = '--in rows.csv --column "k=Stiffness (N/m)" --levels damping=none,some'
AS_TABLE = {"column": {"k": "Stiffness (N/m)"}, "levels": {"damping": ["none", "some"]}}

# For each: the command's options, and Python's.
CASES = [
    ("", {}),
    ("-n 5 --seed 7 --first 3", {"n": 5, "seed": 7, "first": 3}),
    ("-n 5 --sampling lhs", {"n": 5, "sampling": "lhs"}),
    ("--sweep k=1,2 -n 4 --sampling sobol", {"sweep": {"k": [1, 2]}, "n": 4, "sampling": "sobol"}),
    ("--set k=[1,2,3] --set t1=1", {"inputs": {"k": [1, 2, 3], "t1": 1}}),
    ("--set k=@k.npy", {"set": {"k": Path("k.npy")}}),
    ("--sweep k=1:2:3 --sweep damping=0,0.5", {"sweep": {"k": np.linspace(1, 2, 3), "damping": [0, 0.5]}}),
    ("--sweep k=1:100:3:log --keep highest", {"sweep": {"k": "1:100:3:log"}, "keep": "highest"}),
    ("--sweep r[0]=1,2 --keep r[1],energy", {"sweep": {"r[0]": (1, 2)}, "keep": ["r[1]", "energy"]}),
    ("--sweep k=1,2 --repeat 3", {"sweep": {"k": range(1, 3)}, "repeat": 3}),
    ("--times 0:2:5 -n 3", {"times": np.linspace(0, 2, 5), "n": 3}),
    ("--times [2,1] --keep energy,r[0]", {"times": [2, 1], "keep": ["energy", "r[0]"]}),
    ("--times @k.npy --set t1=3", {"times": "@k.npy", "inputs": {"t1": 3}}),
    ("--times 0:2:21 --graph r[1]:r[0]", {"times": "0:2:21", "graph": "r[1]:r[0]"}),
    (f"{READ_TABLE} --keep id,damping,r", {"inputs": "rows.csv", **AS_TABLE, "keep": ["id", "damping", "r"]}),
    (
        "--in wells.csv --by well --sweep damping=0,1",
        {"inputs": "wells.csv", "by": "well", "sweep": {"damping": [0, 1]}},
    ),
    ("-n 9 --threads 1 --mode graph --device cpu", {"n": 9, "threads": 1, "mode": "graph", "device": "cpu"}),
    ("--precision f32 --set rtol=1e-4", {"precision": "f32", "set": {"rtol": 1e-4}}),
    ("--isa sse2 --name other", {"isa": "sse2", "name": "other"}),
]
# These have tests of their own below.
OTHER_OPTIONS = {"--out", "--plot", "--json", "--resume", "--trace", "--help"}


@pytest.fixture(autouse=True)
def files():
    Path("spring.dsl").write_text(SPRING)
    Path("rows.csv").write_text(TABLE)
    Path("wells.csv").write_text("well,k\n7,1\n5,2\n7,1\n")
    np.save("k.npy", [1.0, 2.0, 3.0])


def words(options):
    listed = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', options)]
    return listed if "--name" in listed else [*listed, "--name", "spring"]


def settled(report):
    """Without what depends on the clock and the cache."""
    return {
        key: value for key, value in json.loads(report).items() if key not in ("seconds", "cache", "threads")
    }


def files_in(folder):
    return {file.name: file.read_bytes() for file in Path(folder).glob("*.npy")}


def test_every_option_of_the_command_has_a_case(command):
    offered = set(re.findall(r"^  (?:-h,)?(--?[a-z]+)", command("run", "--help"), re.MULTILINE))
    assert (
        offered == {word for options, _ in CASES for word in words(options) if word[0] == "-"} | OTHER_OPTIONS
    )


@pytest.mark.parametrize(("options", "keywords"), CASES, ids=[options for options, _ in CASES])
def test_a_study_gives_the_bytes_of_the_command(command, options, keywords):
    keywords = {"name": "spring", **keywords}
    for out in ("out.npz", "out.csv", "out/"):
        printed = command(
            "run", "spring.dsl", *words(options), "--out", f"its_{out}", "--plot", "its.svg", "--json"
        )
        study = kernelc.study("spring.dsl", out=f"our_{out}", plot="our.svg", **keywords)
        assert settled(study.to_json()) == settled(printed)
        assert Path("our.svg").read_text() == Path("its.svg").read_text() == study.plot()
    assert Path("our_out.npz").read_bytes() == Path("its_out.npz").read_bytes()
    assert Path("our_out.csv").read_bytes() == Path("its_out.csv").read_bytes()
    assert files_in("our_out") == files_in("its_out")

    loading = {key: keywords.pop(key) for key in ("name", "precision", "isa") if key in keywords}
    out = kernelc.load("spring.dsl", **loading).run(**keywords)
    saved = np.load("its_out.npz")
    assert list(out) == list(saved)
    for name, values in out.items():
        np.testing.assert_array_equal(values, saved[name], strict=True)
        np.testing.assert_array_equal(values, np.load(f"its_out/{name}.npy"), strict=True)
    assert out.stats == json.loads(printed)["stats"]
    assert out.plot() == Path("its.svg").read_text()
    frame = out.to_frame()
    written = pd.read_csv("its_out.csv", dtype=frame.dtypes.to_dict(), float_precision="round_trip")
    pd.testing.assert_frame_equal(frame, written)


def test_a_dataframe_is_read_as_its_file_is():
    model = kernelc.load("spring.dsl", name="spring")
    options = {**AS_TABLE, "keep": ["id", "r"], "repeat": 2, "set": {"kick": 0}}
    from_file = model.run("rows.csv", **options)
    out = model.run(pd.read_csv("rows.csv", dtype={"id": str}), **options)
    assert out["id"].tolist() == from_file["id"].tolist() == ["007", "007", "b, c", "b, c"]
    np.testing.assert_array_equal(out["r"], from_file["r"])
    np.testing.assert_allclose(out["r"][:2, 0], np.cos(2), rtol=1e-8)


def test_a_study_file_has_every_key(command):
    Path("study").mkdir()
    Path("study/times.csv").write_text("0.5\n1\n")
    Path("study/all.toml").write_text(
        """
        model = "../spring.dsl"
        name = "spring"
        in = "../rows.csv"
        column = { k = "Stiffness (N/m)" }
        levels = { damping = ["none", "some"] }
        times = "@times.csv"
        repeat = 2
        keep = ["id", "r"]
        graph = ["r[1]:r[0]"]
        plot = "all.svg"
        [sweep]
        "r[0]" = [1, 3]
        """
    )
    options = f"{READ_TABLE} --times 0.5,1 --repeat 2 --keep id,r --sweep r[0]=1,3 --graph r[1]:r[0]"
    printed = command("run", "spring.dsl", *words(options), "--plot", "its.svg", "--json")
    assert settled(command("run", "study/all.toml", "--json")) == settled(printed)
    out = kernelc.study("study/all.toml")
    assert settled(out.to_json()) == settled(printed)
    assert out.plot() == Path("study/all.svg").read_text() == Path("its.svg").read_text()
    assert out.row_stats == json.loads(printed)["row_stats"]
    assert kernelc.study("study/all.toml", repeat=1, sweep={"r[0]": [5]})["initial.r[0]"].tolist() == [5, 5]


def test_python_resumes_a_folder_of_the_command(command):
    command("run", "decay.dsl", "-n", "50", "--times", "0:1:3", "--out", "out/")
    with pytest.raises(kernelc.Error, match="holds a finished run"):
        kernelc.study("decay.dsl", n=50, times=[0, 0.5, 1], out="out/")
    with pytest.raises(kernelc.Error, match="has changed"):
        kernelc.study("decay.dsl", n=50, times=[0, 0.6, 1], out="out/", resume=True)
    out = kernelc.study("decay.dsl", n=50, times=[0, 0.5, 1], out="out/", resume=True)
    assert json.loads(out.to_json())["resumed"] == 50
    np.testing.assert_allclose(out["x"], np.exp(-out["k"][:, None] * out["t"]), rtol=1e-8)


def test_a_trace_and_a_reason_are_the_same(command):
    Path("root.dsl").write_text(
        "model m {\n state A = 1; state B\n A' = -1\n B' = A^1.5\n solve { t1 = 2 }\n}"
    )
    printed = command("run", "root.dsl", "--trace", "its.csv", "--json", status=3)
    reason = json.loads(printed.splitlines()[0])["failures"][0]["reason"]
    assert "root.dsl:4" in reason
    assert "`A^1.5` is NaN" in reason
    assert reason in printed.split("\n", 1)[1]
    for options in ({}, {"trace": "our.csv"}):
        with pytest.warns(kernelc.FailedSamplesWarning):
            out = kernelc.load("root.dsl").run(**options)
        assert out.explain(0) == out.explain() == reason
        pd.testing.assert_frame_equal(out.trace(0), pd.read_csv("its.csv", float_precision="round_trip"))
    assert Path("our.csv").read_bytes() == Path("its.csv").read_bytes()


def test_the_other_commands(command):
    assert kernelc.emit("decay.dsl", "ir", after="lower") == command(
        "emit", "decay.dsl", "--as", "ir", "--after", "lower"
    )
    assert kernelc.info() == command("info")
    assert kernelc.cache_info() == command("cache", "info")
    Path("bad.dsl").write_text("kernel k { output y = x }")
    with pytest.raises(kernelc.CompileError) as caught:
        kernelc.check("bad.dsl")
    assert str(caught.value) == command("check", "bad.dsl", status=1).rstrip()

    kernelc.build("decay.dsl", "ours", times=True, module_name="d")
    command("build", "--times", "decay.dsl", "-o", "its", "--module-name", "d")
    for name in ("d.so", "d.h", "d.toml"):
        assert Path("ours", name).read_bytes() == Path("its", name).read_bytes()
    out = kernelc.load("ours/d.so").run({"k": 2}, times=[0.25, 1])
    np.testing.assert_allclose(out["x"], np.exp([[-0.5, -2]]), rtol=1e-8)


@pytest.mark.parametrize("front", ["cli", "python"])
def test_a_front_includes_only_the_public_api(front):
    sources = (Path(__file__).parents[2] / front).glob("*.?pp")
    folders = {name for file in sources for name in re.findall(r'#include "(\w+)/', file.read_text())}
    assert front in folders <= {front, "support"}
