import numpy as np

from bench.card.page import verdicts
from bench.card.page.document import section_text
from bench.card.problems import gradients


def test_one_wrong_element_fails_the_check_of_a_gradient():
    problem = gradients.network(20)
    weights, x, v, cotangent = problem.start.values()
    features = np.column_stack([x, v, np.ones(20)])
    hidden = np.tanh(features @ weights[:, :3].T)
    inner = (cotangent[:, None] * (1 - hidden**2) * weights[:, 3]).T @ features
    right = np.column_stack([inner, cotangent @ hidden])
    assert problem.gradient_error({"weights": right}) < 1e-13
    right[77, 1] += 1e-3
    assert problem.gradient_error({"weights": right}) > 1e-8


def test_a_gradient_is_judged_against_the_fastest_peer_with_the_same_work():
    def model(seconds):
        arms = {arm: {"seconds": [time], "error": 1e-9} for arm, time in seconds.items()}
        return {"samples": 100_000, "arms": arms}

    both = "value and gradient"
    models = {
        "tiling": model({"kernelc, value": 1, "kernelc, gradient": 6, "JAX, gradient": 3}),
        "notch": model({"kernelc, value": 1, f"kernelc, {both}": 2, "SAX, value": 2, f"SAX, {both}": 7}),
        "lotka_volterra": model({f"kernelc, {both}": 1, f"Diffrax, A, {both}": 12, f"Diffrax, B, {both}": 9}),
    }
    results = {"gradients": {"cpu": "One", "gpu": None, "models": models}}
    judged = {row.against: (row.measured, row.outcome) for row in verdicts.verdicts(results)}
    assert judged["A gradient by a 256³ box: the plain run"] == ("6.00 times", "**missed**")
    assert judged["A gradient by 512 weights in an ODE: the plain run"] == ("", "not measured")
    assert judged["`notch`, value and gradient: SAX"] == ("3.50 times", "met")
    assert judged["`lotka_volterra`, value and gradient: Diffrax"] == ("9.00 times", "**missed**")
    assert verdicts.peer_wins(results).splitlines()[2:] == ["| Gradients, `tiling` | JAX, gradient | 0.500 |"]
    assert "| `notch`, value | SAX | 20.0 µs | 10.0 µs | 2.00 |" in section_text(
        "gradients", results["gradients"]
    )
