import json
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest

LONG = "decay.dsl --sweep t1=20:40:3 -n 300000 --seed 4 --set max_steps=288"
SHORT = "decay.dsl --in k.csv --sweep x=1:2:2 --set t1=2 --out out/"


def rows_done(folder):
    try:
        return json.loads(Path(folder, "unfinished.json").read_text())["done"]["samples"]
    except FileNotFoundError:
        return 0


def test_a_folder_has_the_results_and_what_ran(kernelc, files_in):
    kernelc.run("decay.dsl -n 5 --seed 9 --set t1=2 --out new/out/ --plot new/out/x.svg")
    arrays = {f"{name}.npy" for name in ("k", "x", "t", "accepted", "rejected", "status")}
    assert files_in("new/out").keys() == {"run.json", "x.svg", *arrays}
    k = np.load("new/out/k.npy")
    np.testing.assert_allclose(np.load("new/out/x.npy"), np.exp(-2 * k), rtol=1e-9)
    record = json.loads(Path("new/out/run.json").read_text())
    assert record["model"]["sources"] == [{"path": "decay.dsl", "text": Path("decay.dsl").read_text()}]
    assert (record["seed"], record["samples"], record["inputs"]["solve.t1"]["value"]) == (9, 5, "2")
    assert record["versions"].keys() == {"kernelc", "build", "llvm"}

    kernelc.run("decay.dsl --in new/out --out next/")
    np.testing.assert_allclose(np.load("next/x.npy"), np.exp(-3 * k), rtol=1e-9)
    kernelc.run("decay.dsl -n 0 --out none/")
    assert np.load("none/x.npy").shape == (0,)


def test_a_run_that_is_killed_at_random_ends_with_the_same_bytes(kernelc, files_in):
    unbroken = kernelc.report(f"{LONG} --out unbroken/ --plot unbroken.svg", status=3)
    chance = random.Random(1)
    interruptions = 0
    for turn in range(12):
        before = rows_done("out")
        with kernelc.start(f"{LONG} --out out/ --resume --threads {1 + turn % 2}") as process:
            # Every third time it is let save some rows first. Otherwise it may die as it starts or resumes.
            while turn % 3 == 1 and process.poll() is None and rows_done("out") == before:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.05))
            process.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
        if 0 < rows_done("out") < unbroken["samples"]:
            interruptions += 1
            assert not [*Path("out").glob("*.npy"), *Path("out").glob("run.json")]
    assert interruptions > 0

    resumed = kernelc.report(f"{LONG} --out out/ --resume --plot out.svg", status=3)
    assert resumed["resumed"] > 0
    assert files_in("out") == files_in("unbroken")
    assert Path("out.svg").read_text() == Path("unbroken.svg").read_text()
    for key in ("stats", "status", "steps", "failures"):
        assert resumed[key] == unbroken[key]


def test_ctrl_c_says_how_to_go_on_and_a_second_writer_is_refused(kernelc):
    endless = "decay.dsl -n 1000 --set t1=1e9 --set dt_max=1e-3 --set max_steps=1e15 --out out/ --resume"
    with kernelc.start(endless, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            while process.poll() is None and not Path("out/status.npy.partial").exists():
                time.sleep(0.01)
            assert "another run is writing" in kernelc.refusal(endless)
            assert "unfinished" in kernelc.refusal("decay.dsl --in out/")
        finally:
            process.send_signal(signal.SIGINT)
        assert "--resume" in process.stderr.read()
    assert process.returncode == -signal.SIGINT
    assert "add --resume" in kernelc.refusal(endless.removesuffix(" --resume"))


@pytest.mark.parametrize("limit", [500_001, 5_000_000])
def test_a_full_disk_is_an_error_that_can_be_resumed(kernelc, files_in, limit):
    command = "decay.dsl -n 1000000 --out"
    kernelc.run(f"{command} unbroken/")
    full = kernelc.refusal(
        f"{command} out/", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert "cannot write out/" in full
    kernelc.run(f"{command} out/ --resume")
    assert files_in("out") == files_in("unbroken")


@pytest.fixture
def finished(kernelc, files_in):
    """Its run is left as if it had died while it renamed the files."""
    Path("k.csv").write_text("k\n1\n2\n")
    kernelc.run(SHORT)
    whole = files_in("out")
    Path("out/run.json").rename("out/unfinished.json")
    Path("out/x.npy").rename("out/x.npy.partial")
    return whole


def test_resuming_minds_no_path_spelling_or_schedule(kernelc, files_in, finished):
    Path("moved").mkdir()
    shutil.move("decay.dsl", "moved")
    command = (
        "moved/decay.dsl --set solve.t1=2.0 --set k=[1,2] --sweep x=1.0:2:2 --mode graph --out out --resume"
    )
    for _ in range(2):
        assert kernelc.report(command)["resumed"] == 4
        assert files_in("out") == finished
    assert "holds a finished run" in kernelc.refusal(command.removesuffix(" --resume"))


@pytest.mark.usefixtures("finished")
@pytest.mark.parametrize(
    ("options", "edit", "message"),
    [
        ("--seed 1", None, "`seed` was 0, and now is 1"),
        ("--first 1", None, "`first`"),
        ("--precision f32", None, "`precision`"),
        ("--set t1=3", None, "the input `solve.t1` has changed"),
        ("--set rtol=1e-3", None, "`solve.rtol` was not given"),
        ("--keep x", None, "results that are kept"),
        ("", ("k.csv", b"2", b"3"), "the input `k` has changed"),
        ("", ("decay.dsl", b"-k", b"+k"), "the model"),
        ("", ("out/unfinished.json", b'"build": "', b'"build": "0'), "another build"),
        ("", ("out/unfinished.json", b'"format": 1', b'"format": 2'), "newer format"),
        ("", ("out/unfinished.json", b'"steps"', b'"stops"'), "damaged"),
        ("", ("out/t.npy", b"\x00\x40", b"\x00\x41"), "the file of `t` is damaged"),
        ("", ("out/t.npy", b"\x00\x40", b""), "cut short"),
    ],
)
def test_resuming_another_run_is_refused_and_changes_nothing(kernelc, files_in, options, edit, message):
    if edit:
        Path(edit[0]).write_bytes(Path(edit[0]).read_bytes().replace(*edit[1:]))
    before = files_in("out")
    assert message in kernelc.refusal(f"{SHORT} --resume {options}")
    assert files_in("out") == before


def test_no_file_of_the_users_is_replaced(kernelc):
    np.save("x.npy", [7])
    assert "x.npy exists already" in kernelc.refusal("decay.dsl --out ./")
    assert np.load("x.npy") == [7]
    assert "--resume needs a folder" in kernelc.refusal("decay.dsl --resume --out x.npz", status=2)


def test_an_odd_path_stays_text_in_the_record(kernelc):
    name = 'a"\\\n<b>\udcff.csv'
    Path(name).write_text('=cmd(),k\n"<script>",1\n')
    kernelc.run(["decay.dsl", "--in", name, "--out", "out/"])
    assert json.loads(Path("out/run.json").read_text())["inputs"]["k"]["from"] == name.replace(
        "\udcff", "\ufffd"
    )


def test_a_finished_folder_is_checked_before_it_is_reported(kernelc):
    kernelc.run("decay.dsl --out out/")
    assert "the folder that is read" in kernelc.refusal("decay.dsl --in out --out out/ --resume")
    np.save("out/x.npy", np.load("out/x.npy").view("i8"))
    assert "`x` has been changed" in kernelc.refusal("decay.dsl --out out/ --resume")
