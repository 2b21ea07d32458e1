"""Other libraries' arrays on a real GPU. `scripts/check-long gpu` runs these."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernelc
from tests.python.layer_models import TIMES, C, K, R, X, model, waves_gradients, waves_y

if "KERNELC_TEST_GPU" not in os.environ:
    pytest.skip("KERNELC_TEST_GPU is not set", allow_module_level=True)
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    pytest.importorskip("jax_plugins", reason="this JAX has no CUDA")
    jax = pytest.importorskip("jax")
    with jax.enable_x64(True):
        yield jax


def leaves(torch, dtype=None, **arrays):
    return {
        name: torch.tensor(np.array(each), dtype=dtype, device="cuda", requires_grad=True)
        for name, each in arrays.items()
    }


@pytest.mark.parametrize(("dtype", "rtol"), [("float64", 1e-12), ("float32", 1e-5)])
def test_tensors_and_their_gradients_stay_there(torch, dtype, rtol):
    inputs = leaves(torch, getattr(torch, dtype), c=C, x=X, r=R)
    y = kernelc.torch.wrap(model("waves"))(inputs)["y"]
    assert y.is_cuda
    assert_allclose(y.detach().cpu(), waves_y(C, X, R), rtol)
    y.sum().backward()
    for name, expected in waves_gradients(C, X, R).items():
        assert_allclose(inputs[name].grad.cpu(), expected, rtol)


def test_gradcheck(torch):
    path = kernelc.torch.wrap(model("decay"), keep=["x"], times=TIMES)
    assert torch.autograd.gradcheck(lambda k: path({"k": k})["x"], leaves(torch, k=K)["k"])
    turn = kernelc.torch.wrap(model("turn"))
    inputs = tuple(leaves(torch, z=[1 + 2j, -0.5j], a=0.3).values())
    assert torch.autograd.gradcheck(lambda z, a: turn({"z": z, "a": a})["w"], inputs)


def test_a_failed_sample_is_nan_in_a_tensor(torch):
    inputs = leaves(torch, k=K)
    with pytest.warns(kernelc.FailedSamplesWarning):
        out = kernelc.torch.wrap(model("decay"), ["x", "status"])(inputs | {"max_steps": [1000, 2, 1000]})
    assert_allclose(out["x"].detach().cpu(), np.exp(-K) * [1, np.nan, 1], 1e-9)
    out["x"][out["status"] == kernelc.Status.ok].sum().backward()
    assert_allclose(inputs["k"].grad.cpu(), -np.exp(-K) * [1, 0, 1], 1e-9)


@pytest.mark.parametrize("how", ["wrapped", "by DLPack", "with its stream"])
def test_a_run_waits_for_a_busy_stream(torch, how):
    decay, stream = model("decay"), torch.cuda.Stream()
    wrapped = kernelc.torch.wrap(decay, "x")
    k = torch.zeros(3, dtype=torch.float64, device="cuda")
    run = {
        "wrapped": lambda: wrapped({"k": k})["x"].cpu(),
        "by DLPack": lambda: decay.run({"k": k})["x"],
        "with its stream": lambda: decay.run({"k": k}, stream=stream.cuda_stream)["x"],
    }[how]
    run()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(400_000_000)
        k += 2
        assert_allclose(run(), np.exp([-2, -2, -2]), 1e-9)


def test_xla_keeps_values_and_gradients_there(jax):
    waves = kernelc.jax.wrap(model("waves"))
    inputs = jax.device_put({"c": C, "x": X, "r": R}, jax.devices("cuda")[0])
    total, gradients = jax.jit(jax.value_and_grad(lambda p: waves(p)["y"].sum()))(inputs)
    assert_allclose(total, waves_y(C, X, R).sum(), 1e-12)
    for name, expected in waves_gradients(C, X, R).items():
        assert gradients[name].device.platform == "gpu"
        assert_allclose(gradients[name], expected, 1e-12)


def test_cupy_gives_inputs_and_takes_results():
    cupy = pytest.importorskip("cupy")
    k = cupy.linspace(0.5, 2, 600_001)
    x = cupy.zeros(len(k[::2]))
    out = model("decay").run({"k": k[::2]}, out={"x": x})
    assert out.report["device"] == "cuda"
    assert_allclose(x.get(), np.exp(-k[::2].get()), 1e-9)
