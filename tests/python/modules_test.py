"""What `kernelc build` makes."""

import json
import pickle
import platform
import shutil
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest

import kernelc

HERE = Path(__file__).resolve().parent
SIGNATURE = b"\x89kernelc module\n"
IS_X86 = platform.machine() == "x86_64"


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_module_has_the_jits_bits_on_each_instruction_set_and_needs_no_compiler(command, monkeypatch):
    assert command("build", "decay.dsl", "-o", "new/out") == ""
    assert files_in("new/out").keys() == {"decay.so", "decay.h", "decay.toml"}
    isas = command("info").split("instruction sets: ")[1].split(" (")[0].split(", ")
    expected = {isa: kernelc.load("decay.dsl", isa=isa).run(n=99)["x"].tobytes() for isa in isas}

    for variable in ("KERNELC_COMPILE_HELPER", "KERNELC_NVRTC", "KERNELC_CACHE_DIR", "PATH"):
        monkeypatch.setenv(variable, "/no/such/place")
    for isa in isas:
        assert kernelc.load("new/out/decay.so", isa=isa).run(n=99)["x"].tobytes() == expected[isa]
    report = json.loads(command("run", "new/out/decay.so", "--json"))
    assert (report["isa"], report["cache"]) == (isas[0], "none")
    pickled = pickle.dumps(kernelc.load("new/out/decay.so"))
    shutil.rmtree("new")
    assert pickle.loads(pickled).run(n=99)["x"].tobytes() == expected[isas[0]]


def test_the_same_input_gives_the_same_bytes(command, stand_in):
    Path("elsewhere").mkdir()
    shutil.copy("decay.dsl", "elsewhere/renamed.dsl")
    command("build", "decay.dsl", "-o", "a", "--cuda", "sm_80,sm_90")
    command("build", "elsewhere/renamed.dsl", "-o", "elsewhere/b", "--cuda", "sm_90", "--cuda", "sm_80,sm_90")
    assert files_in("a") == files_in("elsewhere/b")
    assert tomllib.loads(Path("a/decay.toml").read_text())["targets"]["cuda"] == ["sm_80", "sm_90"]


def test_a_gpu_takes_its_cubin_or_else_ptx(command, stand_in, monkeypatch):
    command("build", "decay.dsl", "-o", ".", "--cuda", "sm_80")
    monkeypatch.setenv("KERNELC_NVRTC", "/no/such/place")

    def run_on(architecture, driver=13990):
        monkeypatch.setenv("KERNELC_STAND_IN_ARCH", str(architecture))
        monkeypatch.setenv("KERNELC_STAND_IN_DRIVER_VERSION", str(driver))
        model = kernelc.load("decay.so")
        for mode in ("graph", "compacted", "reordered", "persistent"):
            results = model.run(n=40, device="cuda", mode=mode)
            np.testing.assert_allclose(results["x"], np.exp(-results["k"]), rtol=1e-9)

    run_on(86)
    run_on(120)
    with pytest.raises(kernelc.Error, match=r"no code for this GPU, which is sm_75.*built for sm_80"):
        run_on(75)
    with pytest.raises(kernelc.Error, match=r"with a driver for CUDA 12\.0"):
        run_on(90, driver=12000)


def test_the_manifest_and_header_describe_any_names(command):
    Path("k.dsl").write_text(
        """kernel class { array double[n, 3]; param main[2]: complex; param values: int = 1; param µ = 2
           output samples = main * µ + double[values, 0] }"""
    )
    command("build", "k.dsl", "-o", ".", "--precision", "f32")
    manifest = tomllib.loads(Path("class.toml").read_text())
    assert (manifest["name"], manifest["kind"], manifest["precision"]) == ("class", "kernel", "f32")
    assert {
        "name": "double",
        "type": "float32",
        "shape": ["n", 3],
        "array": True,
        "required": True,
    } in manifest["inputs"]
    assert {"name": "samples", "type": "complex64", "shape": [2]} in manifest["results"]
    assert manifest["targets"] == {"cpu": ["avx512", "avx2", "sse2"] if IS_X86 else ["neon"], "cuda": []}
    assert (manifest["versions"]["format"], manifest["versions"]["kernelc"]) == (1, kernelc.__version__)
    Path("use.c").write_text(
        '#include "class.h"\nkernelc_input f(float* x) { return class_shared_double(x, 2); }\n'
    )
    for language in (["-xc", "-std=c99"], ["-xc++", "-std=c++17"], ["-xc++", "-std=c++20"]):
        flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{HERE.parents[1]}/include"]
        subprocess.run(["g++", *language, *flags, "use.c"], check=True)


def test_a_damaged_or_newer_module_is_refused(command):
    command("build", "decay.dsl", "-o", ".")
    whole = Path("decay.so").read_bytes()
    start = whole.index(SIGNATURE)
    header_end = start + len(SIGNATURE) + 24
    end = header_end + int.from_bytes(whole[header_end - 16 : header_end - 8], "little")

    def refusal(content):
        Path("bad.so").write_bytes(content)
        with pytest.raises(kernelc.Error, match=r"^`bad\.so` is") as caught:
            kernelc.load("bad.so")
        return str(caught.value)

    def with_byte(position, value):
        return whole[:position] + bytes([value]) + whole[position + 1 :]

    for length in (0, 3, 40, start + 20, len(whole) // 2, len(whole) - 1):
        assert "damaged" in refusal(whole[:length])
    for position in (*range(start, header_end), *range(header_end, end, 997), end - 1):
        refusal(with_byte(position, whole[position] ^ 1))
    assert "format 2, which is newer" in refusal(with_byte(start + len(SIGNATURE), 2))
    assert "not a module" in refusal(Path("/bin/true").read_bytes())
    assert "not a module" in command("run", "bad.so", status=1)

    subprocess.run(["strip", "decay.so", "-o", "renamed"], check=True)
    assert kernelc.load("renamed").name == "decay"


def test_what_a_module_cannot_do_is_refused(command):
    command("build", "decay.dsl", "-o", ".")
    assert "was built in f64" in command("run", "decay.so", "--precision", "f32", status=1)
    assert "holds `decay`" in command("run", "decay.so", "--name", "other", status=1)
    assert "no code for a GPU" in command("run", "decay.so", "--device", "cuda", status=1)
    assert "not source" in command("build", "decay.so", "-o", "again", status=1)


def test_a_failed_build_leaves_the_last_one(command, monkeypatch):
    command("build", "decay.dsl", "-o", "out")
    before = files_in("out")
    assert "is required" in command("build", "decay.dsl", status=2)
    assert "such as sm_90" in command("build", "decay.dsl", "-o", "out", "--cuda", "90", status=2)
    assert "--module-name" in command("build", "decay.dsl", "-o", "out", "--module-name", "../x", status=2)
    assert "cannot make the folder" in command("build", "decay.dsl", "-o", "decay.dsl", status=1)
    monkeypatch.setenv("KERNELC_NVRTC", "/no/such/place")
    assert "NVRTC" in command(
        "build", "decay.dsl", "-o", "out", "--precision", "f32", "--cuda", "sm_90", status=1
    )
    Path("decay.dsl").write_text("model decay { }")
    assert "has no state" in command("build", "decay.dsl", "-o", "out", status=1)
    assert files_in("out") == before


@pytest.mark.parametrize(
    ("source", "option"),
    [
        ("kernel k { array a[n]; param x; output y = x * a[0] }", "--set a=@file.npy --set x=1"),
        ("kernel one { output y = 1 }\nkernel two { output y = 2 }", "--name one"),
    ],
)
def test_only_the_command_hints_at_its_options(command, source, option):
    Path("k.dsl").write_text(source)
    assert f"hint: try `{option}`" in command("run", "k.dsl", status=1)
    with pytest.raises(kernelc.Error) as caught:
        kernelc.load("k.dsl").run()
    assert "--" not in str(caught.value)


def test_a_build_does_not_overwrite_its_source(command):
    before = Path("decay.dsl").read_text()
    assert "source" in command("build", "decay.dsl", "-o", "out", "--depfile", "decay.dsl", status=1)
    assert Path("decay.dsl").read_text() == before
