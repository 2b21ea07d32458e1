"""No command writes over a file that it reads, or that a person wrote."""

import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

TABLE = 'import "lib.dsl"\nkernel table { array a[n]; param k = 1; output y = twice(k * sum(a)) }'


def snapshot() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def _inputs(kernelc: Any) -> None:
    Path("table.dsl").write_text(TABLE)
    Path("lib.dsl").write_text("fn twice(x) = 2 * x")
    Path("in.csv").write_text("k\n1\n2\n")
    Path("t.csv").write_text("1\n2\n")
    np.savez("in.npz", k=[1.0, 2.0])
    Path("arrays").mkdir()
    np.save("arrays/k.npy", [1.0, 2.0])
    Path("same.toml").write_text('model = "decay.dsl"\nin = "in.csv"\nout = "./in.csv"')
    Path("table.toml").write_text('model = "table.dsl"\n[set]\na = "@t.csv"')
    Path("hard.csv").hardlink_to("in.csv")
    Path("folder").mkdir()
    for link, target in {
        "soft.csv": "in.csv",
        "model.svg": "decay.dsl",
        "import.csv": "lib.dsl",
        "study.csv": "table.toml",
        "array.npz": "arrays/k.npy",
        "later.svg": "new.csv",
        "result.svg": "folder/x.npy",
        "folder/y.npy.partial": "../t.csv",
    }.items():
        Path(link).symlink_to(target)


@pytest.mark.usefixtures("_inputs")
@pytest.mark.parametrize(
    "command",
    [
        "decay.dsl --in in.csv --out in.csv",
        "decay.dsl --in in.npz --out arrays/../in.npz",
        "decay.dsl --in in.csv --out missing/../in.csv",
        "decay.dsl --in in.csv --out soft.csv",
        "decay.dsl --in soft.csv --out in.csv",
        "decay.dsl --in in.csv --out hard.csv",
        "decay.dsl --in arrays --out array.npz",
        "decay.dsl --plot model.svg",
        "decay.dsl --out new.csv --plot later.svg",
        "decay.dsl --out folder/ --plot result.svg",
        "table.dsl --set a=@t.csv --out t.csv",
        "table.dsl --set a=@t.csv --out import.csv",
        "table.dsl --set a=@t.csv --out folder/",
        "same.toml",
        "table.toml --out t.csv",
        "table.toml --out study.csv",
    ],
)
def test_a_run_keeps_what_it_reads(kernelc: Any, command: str) -> None:
    before = snapshot()
    assert "cannot write" in kernelc.refusal(command)
    assert snapshot() == before


@pytest.mark.usefixtures("_inputs")
def test_a_run_replaces_earlier_results(kernelc: Any) -> None:
    kernelc.run("table.toml --in in.csv --out out.csv")
    kernelc.run("table.toml --set k=10 --out out.csv")
    assert Path("out.csv").read_text().split() == ["y,status", "60,ok"]


def test_a_file_must_give_an_input(kernelc: Any) -> None:
    Path("other.csv").write_text("rate,mass\n1,2\n")
    np.savez("other.npz", rate=[1.0])
    np.savez("empty.npz")
    Path("other").mkdir()
    np.save("other/rate.npy", [1.0])
    for file in ["other.csv", "other.npz", "empty.npz", "other"]:
        assert "gives no input of `decay`" in kernelc.refusal(f"decay.dsl --in {file}")


def build(kernelc: Any, options: str) -> subprocess.CompletedProcess[str]:
    words = [kernelc.path, "build", "sum.dsl", "-o", ".", *options.split()]
    return subprocess.run(words, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("sum.toml", b'model = "sum.dsl"\n', ""),
        ("sum.h", b"double sum(double a);\n", ""),
        ("sum.so", b"\x7fELF\x89kernelc module\n\0kernelc_module_sum\0", ""),
        ("main.c", b"int main(void) {}\n", "--as-source main.c"),
        ("Makefile", b"sum.so: sum.dsl\n\tkernelc build $< -o .\n", "--depfile Makefile"),
        ("notes", b"", "--depfile notes --as-source ./notes"),
        ("notes", b"", "--as-source sum.h"),
        ("notes", b"", "--depfile sum.dsl"),
    ],
)
def test_build_keeps_what_it_did_not_write(kernelc: Any, name: str, content: bytes, options: str) -> None:
    Path(name).write_bytes(content)
    before = snapshot()
    done = build(kernelc, options)
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)
    assert snapshot() == before


def test_build_replaces_its_own_files_from_any_release(kernelc: Any) -> None:
    earlier = kernelc.examples.parent / "tests/python/format_1/dosed.so"
    Path("sum.so").write_bytes(earlier.read_bytes())
    for precision in ["f32", "f64"]:
        done = build(kernelc, f"--depfile sum.d --as-source sum.c --precision {precision}")
        assert done.returncode == 0, done.stderr
        assert kernelc.report("sum.so")["precision"] == precision
