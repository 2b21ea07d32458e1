"""PyTorch is too large to install in CI, so `scripts/check-long torch` runs these."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernelc
from tests.python.layer_models import TIMES, C, K, R, X, model, waves_gradients, waves_y

torch = pytest.importorskip("torch")
wrap = kernelc.torch.wrap


def leaves(dtype=None, **arrays):
    return {
        name: torch.tensor(np.array(each), dtype=dtype, requires_grad=True) for name, each in arrays.items()
    }


def check_gradient(function, result, inputs):
    def of_tensors(*tensors):
        return function(dict(zip(inputs, tensors, strict=True)))[result]

    assert torch.autograd.gradcheck(of_tensors, tuple(inputs.values()))


@pytest.mark.parametrize(
    ("precision", "dtype"), [("f64", torch.float64), ("f64", torch.float32), ("f32", torch.float32)]
)
def test_a_kernel_with_an_array(precision, dtype):
    waves = wrap(model("waves", precision))
    inputs = leaves(dtype, c=C, x=X, r=R)
    out = waves(inputs | {"big": 2**40})
    rtol = 1e-12 if dtype == torch.float64 else 1e-5
    assert out["y"].dtype == dtype
    assert out["twice"].tolist() == [2**41] * 4
    assert_allclose(out["y"].detach(), waves_y(C, X, R), rtol)
    out["y"].sum().backward()
    for name, expected in waves_gradients(C, X, R).items():
        assert_allclose(inputs[name].grad, expected, rtol)
    if dtype == torch.float64:
        check_gradient(waves, "y", inputs)


def test_an_optimiser_finds_a_rate():
    seen = torch.exp(-0.7 * torch.tensor(TIMES))
    decay = model("decay")

    simulate = kernelc.torch.wrap(decay, keep=["x"], times=[0.25, 0.5, 1])
    k = torch.tensor(1.5, requires_grad=True)
    optimiser = torch.optim.SGD([k], lr=1)
    for _ in range(40):
        optimiser.zero_grad()
        ((simulate({"k": k})["x"] - seen) ** 2).sum().backward()
        optimiser.step()

    assert k.item() == pytest.approx(0.7, 1e-5)


def test_a_complex_kernel():
    turn = wrap(model("turn"))
    inputs = leaves(z=[1 + 2j, -0.5j], a=0.3)
    z, a = inputs.values()
    found = torch.autograd.grad(turn({"z": z.conj(), "a": a})["w"].imag.sum(), (z, a))
    expected = torch.autograd.grad((z.conj() ** 2 * torch.exp(1j * a)).imag.sum(), (z, a))
    torch.testing.assert_close(found, expected)
    check_gradient(turn, "w", inputs)
    check_gradient(turn, "w", leaves(z=[1.0, 2.0], a=0.3))


def test_states_and_lets_at_times():
    path = wrap(model("decay"), keep=["x", "rate", "t"], times=TIMES)
    inputs = leaves(k=K)
    out, x = path(inputs), np.exp(-np.outer(K, TIMES))
    assert_allclose(out["rate"].detach(), K[:, None] * x, 1e-9)
    assert out["t"].tolist() == TIMES.tolist()
    out["x"].sum().backward()
    assert_allclose(inputs["k"].grad, -x @ TIMES, 1e-8)
    check_gradient(path, "x", inputs)


def test_rows_of_their_own():
    flat = wrap(model("rows"), "each", set={"n": [3, 1]})
    inputs = leaves(v=X, s=[2.0, 3.0])
    assert_allclose(flat(inputs)["each"].detach(), X * X * [2, 2, 2, 3])
    check_gradient(flat, "each", inputs)


def test_a_failed_sample_is_nan():
    inputs = leaves(k=K)
    with pytest.warns(kernelc.FailedSamplesWarning, match=r"1 of 3 samples failed \(1 max_steps\)"):
        out = wrap(model("decay"), ["x", "status"])(inputs | {"max_steps": [1000, 2, 1000]})
    assert_allclose(out["x"].detach(), np.exp(-K) * [1, np.nan, 1], 1e-9)
    out["x"][out["status"] == kernelc.Status.ok].sum().backward()
    assert_allclose(inputs["k"].grad, -np.exp(-K) * [1, 0, 1], 1e-9)


def test_the_transformations_of_torch_func():
    decay = wrap(model("decay"), "x")
    k = torch.tensor(K)
    assert_allclose(torch.func.jacrev(lambda k: decay({"k": k})["x"])(k), np.diag(-np.exp(-K)), 1e-9)
    assert_allclose(torch.vmap(torch.func.grad(lambda k: decay({"k": k})["x"][0]))(k), -np.exp(-K), 1e-9)


def test_torch_compile_goes_around_the_call():
    decay = wrap(model("decay"), "x")
    k = leaves(k=K)["k"]
    torch.compile(lambda k: decay({"k": 2 * k})["x"].sum(), backend="aot_eager")(k).backward()
    assert_allclose(k.grad, -2 * np.exp(-2 * K), 1e-8)


def test_other_derivatives_are_refused():
    decay = wrap(model("decay"), "x")
    k = leaves(k=K)["k"]
    (gradient,) = torch.autograd.grad(decay({"k": k})["x"].sum() + k @ k, k, create_graph=True)
    with pytest.raises(kernelc.Error, match="first derivatives only"):
        gradient.sum().backward()
    with pytest.raises(kernelc.Error, match="no forward mode"):
        torch.func.jvp(lambda k: decay({"k": k})["x"], (k,), (k,))


def test_an_input_that_has_changed_since_the_run_is_refused():
    start = torch.ones(3, dtype=torch.float64)
    out = wrap(model("decay"), "x")(leaves(k=K) | {"x": start})
    start += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        out["x"].sum().backward()


def test_errors_have_their_text():
    with pytest.raises(kernelc.Error, match=r"`r` has shape \(3,\)"):
        wrap(model("waves"))(leaves(c=C, x=X, r=C))
    with pytest.raises(kernelc.Error, match="not on `meta`"):
        wrap(model("decay"))({"k": torch.ones(2, device="meta")})
