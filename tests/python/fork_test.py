"""A forked child has all its threads, whatever its parent has done with OpenMP."""

import multiprocessing

import pytest

START = """
import ctypes, os, signal, threading, warnings
warnings.simplefilter("ignore", DeprecationWarning)

def run(**options):
    import kernelc, numpy as np
    out = kernelc.load("decay.dsl").run(n=400_000, threads=3, **options)
    assert out.report.threads > 1 and np.allclose(out["x"], np.exp(-out["k"]), rtol=1e-9, atol=0)

def use_libgomp():
    body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
    ctypes.CDLL("libgomp.so.1").GOMP_parallel(body, None, 3, 0)

def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(100)
        work()
        print("done", flush=True)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""


def run_on_two_threads(model):
    results = model.run(n=200_000, threads=2)
    return results["x"].tobytes(), results.report.threads


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_pool_gets_the_same_bits_after_a_run_on_several_threads(decay):
    expected = run_on_two_threads(decay)
    assert expected[1] == 2
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(run_on_two_threads, [decay] * 2).get(120) == [expected] * 2


def test_a_child_of_a_child(python):
    script = "run(); in_child(lambda: (run(), run(), in_child(run), run())); run()"
    assert python("-c", START + script) == "done\n" * 2


@pytest.mark.parametrize("in_the_child", ["pass", "run()"])
def test_the_child_of_another_thread_than_the_main_one_ends_with_that_thread(python, in_the_child):
    script = f"""
def work():
    run()
    if os.fork() == 0:
        signal.alarm(100)
        {in_the_child}
    else:
        print(os.wait()[1])
thread = threading.Thread(target=work)
thread.start()
thread.join()
"""
    assert python("-c", START + script) == "0\n"


@pytest.mark.parametrize("script", ["use_libgomp(); in_child(run)", "run(); in_child(use_libgomp)"])
def test_kernelc_and_another_user_of_libgomp_on_the_two_sides_of_a_fork(python, script):
    assert python("-c", START + script) == "done\n"


def test_a_child_runs_a_model_from_the_progress_of_another(python):
    script = """
import kernelc
inner = kernelc.load("decay.dsl")
def progress(finished, samples):
    if 0 < finished < samples:
        report = inner.run(n=200_000, threads=2).report
        assert report.status == {"ok": 200_000} and report.threads == 2
        raise StopIteration
def outer():
    try:
        inner.run(set={"t1": 1000, "dt": 0.01}, n=100_000, threads=2, progress=progress)
    except StopIteration:
        return
    raise AssertionError("the run ended before its first report")
run()
in_child(outer)
"""
    assert python("-c", START + script) == "done\n"
