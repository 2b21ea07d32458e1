import gc
import re
import weakref
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelc
from tests.python.layer_models import SOURCES, TIMES, C, K, R, X, model, waves_gradients, waves_y

jax = pytest.importorskip("jax")
jax.config.update("jax_num_cpu_devices", 2)
jnp = jax.numpy
check_grads = pytest.importorskip("jax.test_util").check_grads
wrap = kernelc.jax.wrap
WAVES = {"c": C, "x": X, "r": R}


@pytest.fixture(autouse=True)
def in_64_bits():
    with jax.enable_x64(True):
        yield


@pytest.fixture(scope="module")
def waves():
    return wrap(model("waves"), keep=["y", "scaled"])


@pytest.fixture(scope="module")
def end_of_decay():
    function = wrap(model("decay"), keep="x")
    return lambda k, **others: function({"k": k, **others})["x"]


def assert_close(found, expected, rtol=1e-9):
    jax.tree.map(lambda a, b: assert_allclose(a, b, rtol, atol=1e-14, strict=rtol <= 1e-9), found, expected)


def loops(function, *arguments):
    return "scan" in str(jax.make_jaxpr(function)(*arguments))


def test_a_kernel_with_an_array(waves):
    assert_close(jax.jit(waves)(WAVES), {"y": waves_y(C, X, R), "scaled": np.outer(X, C)})
    assert_close(jax.jit(jax.grad(lambda p: waves(p)["y"].sum()))(WAVES), waves_gradients(C, X, R))
    check_grads(lambda p: waves(p)["y"], (WAVES,), order=1, modes=["rev"])


def test_a_complex_kernel():
    turn = wrap(model("turn"))
    inputs = {"z": np.array([1 + 2j, -0.5j]), "a": 0.3}
    expected = jax.grad(lambda p: (p["z"] ** 2 * jnp.exp(1j * p["a"])).imag.sum())
    assert_close(jax.jit(jax.grad(lambda p: turn(p)["w"].imag.sum()))(inputs), jax.jit(expected)(inputs))
    check_grads(jax.jit(lambda p: turn(p)["w"]), (inputs,), order=1, modes=["rev"])


def test_states_and_lets_at_times():
    path = wrap(model("decay"), keep=["x", "rate", "t", "status"], times=TIMES)
    x = np.exp(-np.outer(K, TIMES))
    assert_close(path({"k": K}), {"x": x, "rate": K[:, None] * x, "t": TIMES, "status": np.zeros(3, "u1")})
    assert_close(jax.jit(jax.grad(lambda k: path({"k": k})["x"].sum()))(K), -x @ TIMES, 1e-8)
    assert not loops(jax.vmap(path), {"k": K})
    check_grads(jax.jit(lambda k: path({"k": k})["x"]), (K,), order=1, modes=["rev"])


def test_the_usual_results_are_those_of_a_run():
    found = wrap(model("decay"), n=3, seed=7, first=2, set={"t1": 0.1})({})
    expected = model("decay").run({"t1": 0.1}, n=3, seed=7, first=2)
    assert list(found) == list(expected)
    assert_close(found, dict(expected))


def test_a_gradient_names_only_what_is_perturbed_and_used(waves):
    program = str(jax.make_jaxpr(jax.grad(lambda p: waves({**p, "big": 3})["y"].sum()))(WAVES))
    assert "of=('y',)" in program
    assert "wrt=('c', 'r', 'x')" in program


@pytest.mark.parametrize(
    ("mapped", "is_loop"),
    [({"x": [X, 2 * X]}, False), ({"r": [R, -R]}, False), ({"r": [2.0, 3.0]}, False), ({"c": [C, -C]}, True)],
)
def test_vmap_gives_what_a_loop_does(waves, mapped, is_loop):
    ((name, values),) = mapped.items()
    inputs = [{**WAVES, name: each} for each in values]
    expected = np.stack([waves_y(p["c"], p["x"], np.broadcast_to(p["r"], 2)) for p in inputs])
    function = jax.vmap(lambda value: waves({**WAVES, name: value})["y"], in_axes=-1)
    assert_close(jax.jit(function)(np.stack(values, -1)), expected)
    assert loops(function, np.stack(values, -1)) == is_loop


def test_each_mapped_element_has_its_own_gradient_by_what_they_share(waves, end_of_decay):
    starts = np.array([[1.0, 2.0], [3.0, 5.0], [0.0, 1.0]])
    by_rate = jax.vmap(jax.grad(lambda k, x: end_of_decay(k, x=x).sum()), (None, 0))
    assert_close(jax.jit(by_rate)(0.5, starts), -np.exp(-0.5) * starts.sum(1))
    assert not loops(by_rate, 0.5, starts)

    by_all = jax.vmap(jax.grad(lambda p: waves(p)["y"].sum()), ({"c": None, "x": 0, "r": None},))
    each = [waves_gradients(C, x, R) for x in (X, 2 * X)]
    expected = jax.tree.map(lambda *parts: np.stack(parts), *each)
    assert_close(jax.jit(by_all)({**WAVES, "x": np.stack([X, 2 * X])}), expected)


def test_transformations_compose(end_of_decay):
    assert_close(jax.jit(jax.jacrev(end_of_decay))(K), np.diag(-np.exp(-K)))
    grid = np.stack([K, K / 2])
    twice_mapped = jax.vmap(jax.vmap(end_of_decay))
    assert_close(jax.jit(jax.grad(lambda k: twice_mapped(k).sum()))(grid), -np.exp(-grid))
    assert jax.eval_shape(jax.vmap(end_of_decay), grid[:0]).shape == (0, 3)

    def three_steps(k):
        return jax.lax.scan(lambda x, _: (end_of_decay(k, x=x), None), jnp.ones(3), length=3)[0].sum()

    assert_close(jax.jit(jax.grad(three_steps))(K), -3 * np.exp(-3 * K))


def test_each_mapped_element_makes_the_same_draws():
    noisy = wrap(model("noisy"), n=4, seed=3)
    draws = model("noisy").run({"s": 1}, n=4, seed=3)["y"]
    assert_close(jax.vmap(noisy)({"s": K})["y"], np.outer(K, draws))
    # Here it is a default that draws.
    decay = wrap(model("decay"), keep="k", n=2)
    assert_close(jax.vmap(decay)({"x": K})["k"], np.tile(model("decay").run(n=2)["k"], (3, 1)))


def test_rows_of_their_own():
    rows, v = model("rows"), np.arange(6.0).reshape(2, 3)
    assert_close(jax.vmap(wrap(rows, "each"))({"v": v, "s": K[:2]})["each"], (K[:2, None] * v * v)[:, None])
    flat = wrap(rows, "each", set={"n": [4, 2]})
    assert_close(flat({"v": v.ravel(), "s": 2.0})["each"], 2 * v.ravel() ** 2)
    padded = wrap(rows, "total")
    gradient = jax.grad(lambda v, n: padded({"v": v, "n": n, "s": 1.0})["total"].sum())
    assert_close(jax.jit(gradient)(v, np.array([3, 1])), 2 * v * [[1, 1, 1], [1, 0, 0]])
    with pytest.raises(kernelc.Error, match="`n` decides the shape of `each`"):
        wrap(rows, "each")({"v": v, "n": [3, 1], "s": 1.0})


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_with_32_bits(precision):
    waves = wrap(model("waves", precision), keep=["y", "twice"])
    with jax.enable_x64(False):
        out = waves({**WAVES, "big": np.array([3, -3, 2**30, -(2**31)])})
        gradients = jax.jit(jax.grad(lambda p: waves(p)["y"].sum()))(WAVES)
    assert {each.dtype.name for each in (out["y"], *gradients.values())} == {"float32"}
    assert_close((out["y"], gradients), (waves_y(C, X, R), waves_gradients(C, X, R)), 1e-5)
    assert_array_equal(out["twice"], np.array([6, -6, 2**31 - 1, -(2**31)], "i4"), strict=True)


def test_a_failed_sample_is_nan(end_of_decay):
    steps = np.array([1000, 2, 1000])
    with pytest.warns(kernelc.FailedSamplesWarning, match=r"1 of 3 samples failed \(1 max_steps\)"):
        assert_close(end_of_decay(K, max_steps=steps), np.exp(-K) * [1, np.nan, 1])
    with pytest.warns(kernelc.FailedSamplesWarning) as warnings:
        jax.grad(lambda k: end_of_decay(k, max_steps=steps).sum())(K)
    assert "the gradient has NaN" in str(warnings[-1].message)
    left_out = jax.grad(lambda k: jnp.nansum(end_of_decay(k, max_steps=steps)))
    assert_close(jax.jit(left_out)(K), -np.exp(-K) * [1, 0, 1])


def test_other_derivatives_are_refused(end_of_decay):
    def total(k):
        return end_of_decay(k).sum()

    for forward in (lambda k: jax.jvp(total, (k,), (k,)), jax.jacfwd(total)):
        for function in (forward, jax.jit(forward)):
            with pytest.raises(kernelc.Error, match="no forward mode"):
                function(K)
    for second in (jax.hessian(total), jax.jacrev(jax.grad(total))):
        with pytest.raises(kernelc.Error, match="first derivatives only"):
            jax.eval_shape(second, K)


def test_errors_come_while_tracing(waves, end_of_decay):
    for function, argument, message in [
        (waves, {**WAVES, "r": np.ones(3)}, "`r` has shape (3,), but the model takes (2,)"),
        (waves, {**WAVES, "xx": 1}, "has no input `xx`"),
        (waves, {"x": X}, "needs the array `c`"),
        (waves, {**WAVES, "x": 1j}, "`x` is given complex values"),
        (wrap(model("waves"), "yy"), WAVES, "`yy`"),
        (wrap(model("waves"), set={"x": 1}), WAVES, "has it in `set` already"),
        (jax.grad(lambda rtol: end_of_decay(K, rtol=rtol).sum()), 1e-6, "only steers the solver"),
    ]:
        with pytest.raises(kernelc.Error, match=re.escape(message)):
            jax.eval_shape(function, argument)
    with pytest.raises(TypeError, match="no option `sweep`"):
        wrap(model("waves"), sweep={})


def test_an_error_in_a_value_has_its_text(waves):
    with pytest.raises(Exception, match=r"`big`.*1\.5"):
        jax.block_until_ready(jax.jit(waves)({**WAVES, "big": 1.5}))


@pytest.mark.parametrize("setting", [jax.disable_jit, jax.debug_nans])
def test_while_debugging(end_of_decay, setting):
    with setting(True):
        assert_close(jax.grad(lambda k: end_of_decay(k).sum())(K), -np.exp(-K))


def loaded_code():
    # One collection frees JAX's programs, and the next what they held.
    gc.collect()
    gc.collect()
    return set(re.findall(r"(\d+) +/memfd:kernelc", Path("/proc/self/maps").read_text()))


def test_a_program_holds_its_model_and_then_lets_it_go():
    others = loaded_code()
    noisy = kernelc.compile(SOURCES["noisy"])
    in_python, expected = weakref.ref(noisy), noisy.run({"s": K})["y"]
    function = wrap(noisy, "y")
    function({"s": K})
    program = jax.jit(function).lower({"s": K}).compile().runtime_executable()
    del noisy, function
    assert loaded_code() - others
    assert in_python() is None
    assert_close(program.execute([jnp.asarray(K)])[0], expected)
    del program
    assert not loaded_code() - others


def test_devices_that_share_an_input_sum_their_gradients(end_of_decay):
    mesh = jax.sharding.Mesh(jax.devices("cpu"), "d")
    spread = jax.shard_map(
        lambda k, x: end_of_decay(k, x=x), mesh=mesh, in_specs=(jax.P(), jax.P("d")), out_specs=jax.P("d")
    )
    assert_close(jax.jit(jax.grad(lambda k: spread(k, X).sum()))(0.5), -np.exp(-0.5) * X.sum())


def test_a_program_names_its_work_by_content():
    def text(name, **options):
        return jax.jit(wrap(kernelc.compile(SOURCES[name]), "y", **options)).lower({"s": K}).as_text()

    assert text("noisy", seed=1) == text("noisy", seed=1) != text("noisy", seed=2)


def test_the_libraries_are_imported_only_when_used(python):
    printed = python(
        "-c",
        """if True:
        import sys, kernelc
        assert not {"jax", "torch"} & sys.modules.keys()
        for name in ("jax", "torch"):
            sys.modules[name] = None
            try:
                getattr(kernelc, name)
            except ImportError as error:
                print(error)
        """,
    )
    assert "`kernelc[jax]`" in printed
    assert "`kernelc[torch]`" in printed
