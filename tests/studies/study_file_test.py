from pathlib import Path

import numpy as np
import pytest


def write_study(text):
    Path("study").mkdir(exist_ok=True)
    Path("study/s.toml").write_text(text)


def test_a_study_is_its_options_with_paths_from_its_own_folder(kernelc):
    write_study("""
model = "../decay.dsl"
in = "rates.csv"
n = 2
seed = 7
first = 3
precision = "f32"
mode = "graph"
threads = 1
keep = ["x", "k", "t1", "initial.x"]
out = "out.csv"
plot = "out.svg"

[set]
solve.rtol = 1e-5
atol = "@atol.txt"

[sweep]
x = { from = 1, to = 100, count = 3, log = true }
t1 = "0.1:0.3:3"
""")
    Path("study/rates.csv").write_text("k\n1\n2\n")
    Path("study/atol.txt").write_text("1e-6\n")
    kernelc.run("study/s.toml")
    kernelc.run(
        "decay.dsl --set k=[1,2] --precision f32 --keep x,k,t1,initial.x --set rtol=1e-5 --set atol=1e-6 "
        "--sweep x=1:100:3:log --sweep t1=0.1:0.3:3 --out same.csv"
    )
    assert Path("study/out.csv").read_text() == Path("same.csv").read_text()
    assert Path("study/out.svg").exists()
    report = kernelc.report("study/s.toml")
    assert [report[key] for key in ("samples", "seed", "first", "mode")] == [18, 7, 3, "graph"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [1, 11, 2, 12]),
        ("--set a=5", [5, 15]),
        ("--sweep a=3:4:2", [3, 13, 4, 14]),
        ("--sweep r=0:100:2 --set a=0", [0, 100, 10, 110]),
        ("--in other.csv", [108, 109]),
    ],
)
def test_the_command_line_wins(kernelc, options, expected):
    write_study(
        'model = "../sum.dsl"\nout = "unused.csv"\nsweep = ["a=1:2:2", "b=0:1:2"]\nset.r = [0, 0, 0.0]'
    )
    Path("other.csv").write_text("a,b,r\n8,0,100\n9,0,100\n")
    kernelc.run(f"study/s.toml --out y.npz {options}")
    assert np.load("y.npz")["y"].tolist() == expected
    assert not Path("study/unused.csv").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sead = 3", "line 2: a study has no key `sead`; did you mean `seed`?"),
        ("n = -1", "line 2: n: expected a whole number"),
        ("n = ", "line 2"),
        ('json = "yes"', "line 2: expected true or false"),
        ("out = 3", "line 2: expected a path"),
        ('mode = "fast"', "line 2: mode: expected one of"),
        ("[set]\naa = 1", "line 3: `sum` has no input `aa`; did you mean `a`?"),
        ("[set]\na = 2026-12-25", "line 3: expected a number"),
        (
            "[sweep]\na = { from = 0, to = 1, cuont = 3 }",
            "line 3: a sweep has no key `cuont`; did you mean `count`?",
        ),
        ("[sweep]\na = { from = 0, to = 1 }", "line 3: the sweep of `a` lacks `count`"),
        ('set.a = 1\nsweep.a = "0:1:2"', "line 3: study/s.toml, line 2 gives `a` too"),
    ],
)
def test_a_mistake_is_refused_with_its_line(kernelc, line, message):
    write_study(f'model = "../sum.dsl"\n{line}\n')
    assert f"study/s.toml, {message}" in kernelc.refusal("study/s.toml")


def test_every_example_study_runs(kernelc):
    studies = sorted(kernelc.examples.glob("*.toml"))
    assert len(studies) >= 3
    for study in studies:
        fewer = (
            ["--sweep", "force=0.2:0.6:3", "--sweep", "omega=1:2:2"]
            if study.stem == "duffing"
            else ["-n", "9"]
        )
        kernelc.run([study, *fewer, "--plot", "example.svg"])
        assert "</svg>" in Path("example.svg").read_text()
