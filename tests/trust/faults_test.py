"""A run that is cut short says so, fails, and leaves the files as they were."""

import os
import signal
import time
from pathlib import Path

import pytest

ENDLESS = "kernel k { var x = 0; while x < 1 { x = sin(x) }; output y = x }"


def files():
    return {
        path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and "cache" not in path.parts
    }


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


@pytest.mark.parametrize("options", ["--out x.npz", "--out x.csv"])
def test_a_full_disk_spares_the_old_file(kernelc, options):
    kernelc(f"run twice.dsl {options}")
    before = files()
    done = kernelc(f"run twice.dsl -n 1e5 {options}", 1, before="ulimit -f 64")
    assert "cannot write x." in done.stderr
    assert files() == before


def test_a_build_that_fails_replaces_none_of_its_files(kernelc):
    kernelc("build twice.dsl -o built")
    Path("twice.dsl").write_text("kernel twice { param other = 1; output z = other }")
    Path("built/twice.so").unlink()
    Path("built/twice.so").mkdir()
    before = files()
    assert "cannot write built/twice.so" in kernelc("build twice.dsl -o built", 1).stderr
    assert files() == before


@pytest.mark.parametrize(
    "command", ["run twice.dsl", "emit twice.dsl --as cpp", "info", "cache info", "--help"]
)
def test_a_closed_pipe_or_a_full_device_is_an_error(kernelc, command):
    reading, writing = os.pipe()
    os.close(reading)
    assert "cannot write to standard output: Broken pipe" in kernelc(command, 1, stdout=writing).stderr
    os.close(writing)
    assert "No space left" in kernelc(f"{command} >/dev/full", 1).stderr


def start_interruptible(kernelc, command, **options):
    return kernelc.start(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_a_run_spares_the_old_file(kernelc, sent):
    Path("endless.dsl").write_text(ENDLESS)
    Path("x.csv").write_text("old")
    before = files()
    with start_interruptible(kernelc, "run endless.dsl --set max_steps=1e18 --out x.csv") as process:
        wait_for(lambda: any(Path().glob("cache/*.entry")) and any(Path().glob(".*.partial")))
        process.send_signal(sent)
        assert process.communicate() == ("", "kernelc: interrupted\n")
    assert process.returncode == -sent
    assert files() == before


def test_ctrl_c_in_a_compile_ends_the_helper_too(kernelc):
    os.mkfifo("pipe")
    Path("helper").write_text(f'#!/bin/sh\necho $$ >id\nexec "{kernelc.path}-compile" "$@" <>pipe\n')
    Path("helper").chmod(0o700)

    def state_of_helper():
        try:
            return Path(f"/proc/{int(Path('id').read_text())}/status").read_text()
        except (OSError, ValueError):
            return ""

    with start_interruptible(
        kernelc, "run twice.dsl", before="export KERNELC_COMPILE_HELPER=./helper"
    ) as process:
        wait_for(lambda: "kernelc-compile" in (state := state_of_helper()) and "sleeping" in state)
        process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "kernelc: interrupted\n")
    wait_for(lambda: not (state := state_of_helper()) or "zombie" in state)
    assert not any(Path().glob("cache/*"))


def test_results_that_cannot_fit_are_refused_before_the_run(kernelc):
    Path("endless.dsl").write_text(ENDLESS)
    message = kernelc("run endless.dsl --set max_steps=1e18 -n 1e13 --out x.npz", 1).stderr
    assert "not enough memory" in message
    assert "`--out DIR/`" in message


def test_working_arrays_that_cannot_fit_are_refused(kernelc):
    if kernelc.is_sanitized:
        pytest.skip("the sanitizers need terabytes of addresses")
    Path("wide.dsl").write_text(
        "model m { state x[1000000] = 1; x' = -x * t; solve { t1 = 0; method = dop853 } }"
    )
    kernelc("build wide.dsl -o .")
    message = kernelc("run m.so --keep t", 1, before="ulimit -v 150000").stderr
    assert "the working arrays of one thread" in message


def test_samples_times_saved_values_must_fit_unless_they_go_to_a_folder(kernelc):
    if kernelc.is_sanitized:
        pytest.skip("the sanitizers need terabytes of addresses")
    Path("saved.dsl").write_text(
        "model m { state x[1000] = 1; x' = -x; output path = x at linspace(0, 1, 200)\n"
        "solve { t1 = 1; method = euler; dt = 1 } }"
    )
    kernelc("run saved.dsl --keep x")
    little = {"before": "ulimit -v 500000"}
    run = "run saved.dsl --keep path --threads 1 -n 320"
    assert "`--out DIR/`" in kernelc(f"{run} --out x.npz", 1, **little).stderr
    assert "--keep" in kernelc(f"{run} --json", 1, **little).stderr
    kernelc(f"{run} --out x/", **little)
    assert Path("x/path.npy").stat().st_size > 320 * 200 * 1000 * 8
    Path("x/path.npy").unlink()
