"""kernelc beside signals, threads and child processes."""

import os
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import kernelc

ENDLESS = {"t1": 1e9, "dt_max": 1e-3, "max_steps": 1e15}


def interrupt_soon():
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()


@pytest.fixture
def ctrl_c():
    """A test runner in the background may have started with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield interrupt_soon
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_run_and_the_gil_is_free_meanwhile(decay, threads, ctrl_c):
    # The timer's thread could not send the signal without the GIL.
    for run in (
        lambda: decay.run(ENDLESS, n=64, threads=threads),
        decay.prepare(ENDLESS, n=64, threads=threads).run,
    ):
        ctrl_c()
        with pytest.raises(KeyboardInterrupt):
            run()
    assert decay.run({"k": 1})["x"] == pytest.approx(np.exp(-1), rel=1e-9)


def test_ctrl_c_ends_a_compile(monkeypatch, ctrl_c):
    Path("helper").write_text("#!/bin/sh\nexec sleep 1000\n")
    Path("helper").chmod(0o700)
    monkeypatch.setenv("KERNELC_COMPILE_HELPER", "./helper")
    ctrl_c()
    with pytest.raises(KeyboardInterrupt):
        kernelc.load("decay.dsl", cache=False)


@pytest.mark.parametrize("device", ["cuda", "auto"])
def test_ctrl_c_ends_a_compile_for_the_gpu(stand_in, monkeypatch, ctrl_c, device):
    model = kernelc.load("decay.dsl", cache=False)
    Path("kernelc-nvrtc").write_text("#!/bin/sh\nexec sleep 1000\n")
    Path("kernelc-nvrtc").chmod(0o700)
    monkeypatch.setenv("KERNELC_COMPILE_HELPER", "./kernelc-compile")
    monkeypatch.setenv("KERNELC_STAND_IN_MULTIPROCESSORS", "100")
    ctrl_c()
    with pytest.raises(KeyboardInterrupt):
        model.prepare(ENDLESS, n=10**6, threads=1, device=device)


def test_progress_hears_of_the_end_and_can_stop_a_run(decay):
    heard = []
    decay.run(n=10, progress=lambda *counts: heard.append(counts))
    assert heard[-1] == (10, 10)
    with pytest.raises(ZeroDivisionError):
        decay.run(ENDLESS, progress=lambda finished, samples: samples / finished)


@pytest.mark.parametrize("options", ["n=2000", "n=3_000_000, progress=lambda *_: time.sleep(0.01)"])
def test_python_ends_cleanly_while_a_daemon_thread_runs(python, options):
    script = f"""
import threading, time, kernelc
model = kernelc.load("decay.dsl")
def work():
    while True:
        model.run({options})
threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
"""
    assert python("-c", script) == ""


def test_a_daemon_thread_may_report_progress_after_python_has_ended(python):
    script = """
import ctypes, threading, time, kernelc
model = kernelc.compile("kernel slow { param n: int = 1; output y = sum(sin(i) for i in 0..n) }")
run = lambda n: model.run({"n": [n] * 6400}, threads=1, progress=lambda *_: None)
run(1)
libc = ctypes.CDLL(None)
libc["__cxa_atexit"](libc.sleep, ctypes.c_void_p(2), None)
threading.Thread(target=run, args=[20_000_000], daemon=True).start()
time.sleep(0.05)
"""
    assert python("-c", script) == ""


def test_a_forked_child_leaves_its_parents_gpu_alone(stand_in):
    model = kernelc.load("decay.dsl", cache="own")
    model.run(device="cuda")
    child = os.fork()
    if child == 0:
        try:
            with pytest.warns(kernelc.ModelWarning, match="forked"):
                device = model.run(n=10).report.device
            os._exit(device != "cpu")
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
