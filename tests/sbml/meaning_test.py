"""What SBML's constructs mean, against closed forms. Each model has many, since each takes a compile."""

import math

import numpy as np
import pytest

import kernelc
from tests.sbml.sbml_text import (
    algebraic,
    always,
    compartment,
    defined,
    event,
    function,
    initially,
    maths,
    model,
    parameter,
    rate,
    reaction,
    save,
    species,
    tag,
)

T = np.linspace(0, 2, 9)


def check(path, expected, inputs=None):
    out = kernelc.load(path).run({"solve.rtol": 1e-9} | (inputs or {}), times=T, keep=list(expected))
    for name, values in expected.items():
        np.testing.assert_allclose(out[name][0], values, rtol=1e-6, atol=1e-9, err_msg=name)


def test_reactions_convert_amounts_between_compartments():
    path = save(
        model(
            compartment("small", 2),
            compartment("large", 5),
            parameter("k", 100),
            parameter("double", 2),
            parameter("triple", 3),
            species("A", "small", amount=4),
            species("B", "large", concentration=1, conversionFactor="triple"),
            species("N", "large", concentration=2, hasOnlySubstanceUnits=True),
            species("X", "small", concentration=7, boundaryCondition=True),
            species("Y", "small", amount=0),
            reaction("J", {"A": 1, "X": 1}, {"B": 2}, "k * A * small", local={"k": 0.25}),
            reaction("K", {"N": 1}, {"Y": "n"}, "1"),
            always("n", "time"),
            conversionFactor="double",
        )
    )
    left = np.exp(-T / 2)
    expected = {
        "A": 2 * left,
        "A.amount": 4 * left,
        "B.amount": 5 + 12 * (1 - left),
        "J": left,
        "X.amount": 14,
    }
    check(path, expected | {"N": 10 - 2 * T, "N.concentration": 2 - 0.4 * T, "Y": T**2 / 2, "k": 100})
    # An initial amount is kept when its compartment is given another size.
    left = np.exp(-2 * T)
    check(path, {"A": left, "N": 7 - 2 * T}, {"small": 4, "J_k": 1, "N": 7})


def test_a_changing_compartment_keeps_amounts():
    path = save(
        model(
            compartment("cell", 1, constant=False),
            rate("cell", "1"),
            species("A", "cell", concentration=3),
            species("X", "cell", amount=2, boundaryCondition=True),
            species("R", "cell", concentration=1),
            rate("R", "1"),
            reaction("J", {"A": 1}, {}, "A"),
            defined("dilution", "rateOf(A)"),
            event("time >= 1", {"cell": "2 * cell"}),
        )
    )
    size = np.where(T < 1, 1 + T, 3 + T)
    amount = np.where(T < 1, 3, 6) / size
    expected = {"A.amount": amount, "A": amount / size, "X": 2 / size, "dilution": -2 * amount / size**2}
    check(path, expected | {"R": np.where(T < 1, 1 + T, T)})
    check(path, {name: 2 * values for name, values in expected.items()}, {"A": 6, "X": 4})

    loaded = kernelc.load(path)
    swept = loaded.run(sweep={"A": [3, 6]}, times=[0, 0.5])
    np.testing.assert_allclose(swept["A"], [[3, 4 / 3], [6, 8 / 3]], rtol=1e-5)
    assert swept["initial.A"].tolist() == [3, 6]
    fitted = loaded.fit({"t1": 0.5}, fit=["A"], match={"A.amount": "R"})
    assert fitted["initial.A"] == pytest.approx(2.25, rel=1e-5)


def test_mathml():
    x = 0.3
    formulas = {
        "sec(x) + csc(x) * cot(x)": 1 / math.cos(x) + 1 / math.sin(x) / math.tan(x),
        "sech(x) + csch(x) * coth(x)": 1 / math.cosh(x) + 1 / math.sinh(x) / math.tanh(x),
        "arcsec(1 / x) + 2 * arccsc(1 / x) + 3 * arccot(x)": math.acos(x)
        + 2 * math.asin(x)
        + 3 * math.atan(1 / x),
        "arcsech(x) + 2 * arccsch(x) + arccoth(1 / x)": math.acosh(1 / x)
        + 2 * math.asinh(1 / x)
        + math.atanh(x),
        "log(x) + ln(x) + log(x, logbase=5)": math.log10(x) + math.log(x) + math.log(x, 5),
        "root(x) + root(x, degree=4) + root(-8, degree=3)": x**0.5 + x**0.25 - 2,
        "quotient(-7 - x, 2) * 10 + rem(-7 - x, 2)": -31.3,
        "factorial(4) + ceiling(x) + max(x, 2, 1) + min(x)": 27.3,
        "-(x ** 2) + (-x) ** 2 * 3 + (2 ** 3) ** 2 - (1 - x) - 1 / (2 / x)": 2 * x**2 + 63 + x / 2,
        "plus() + times() + plus(x) + exponentiale + pi + avogadro / 1e23": 7.32214179 + math.e + math.pi,
        "lt(0, x, 1) + 2 * lt(0, x, 0.1) + 4 * xor(true, true, x) + 8 * implies(false, 0)": 13,
        "(1 if x else 2) + (10 if not (x > 1 or x < 0) else 20)": 11,
        "times(999, 999, 999, 999, 999, 999, 999, 1 if x > 0 else 0)": 999.0**7,
        " else ".join([*(f"{i} if x * 1000 < {i}.5" for i in range(100, 320)), "0"]): 300,
        "slope_ID(x)": 0,
        "sin_ID(x, x > 0) + now_ID(2)": 1.3 + 2 * T,
        "1 / (x - x) + 1 / 0": math.inf,
        "ln(0)": -math.inf,
        "root(-1)": math.nan,
    }
    definitions = [function("sin", "lambda in_ID, t: in_ID + t"), function("now", "lambda a: a * time")]
    note = tag(
        "symbols",
        xmlns="http://sbml.org/annotations/symbols",
        definition="http://en.wikipedia.org/wiki/Derivative",
    )
    definitions.append(
        tag("functionDefinition", tag("annotation", note), maths("lambda a: notanumber"), id="slope")
    )
    rules = (defined(f"y{i}", formula) for i, formula in enumerate(formulas))
    path = save(model(parameter("x", x), *definitions, *rules))
    check(path, {f"y{i}": value for i, value in enumerate(formulas.values())})


def test_initial_values_and_delays_come_in_any_order():
    path = save(
        model(
            parameter("frozen"),
            initially("frozen", "twice + delay(wave, 1)"),
            defined("twice", "2 * x"),
            parameter("x", 5, constant=False),
            initially("x", "1 + time"),
            rate("x", "1"),
            defined("wave", "sin(time)"),
            defined("earlier", "delay(twice, 0.6) + delay(delay(wave, 0.25), 0.5)"),
            parameter("y", 1, constant=False),
            rate("y", "-delay(y, 2)"),
            defined("past_rate", "delay(rateOf(y), 0.6)"),
        )
    )
    expected = {"frozen": 2 - math.sin(1), "earlier": 2 * (0.4 + T) + np.sin(T - 0.75), "y": 1 - T}
    check(path, expected | {"past_rate": np.where(T < 0.6, 0, -1)})


def test_algebraic_rules_and_fast_reactions():
    path = save(
        model(
            compartment("cell", 2),
            compartment("bag", None, constant=False),
            parameter("z", 1, constant=False),
            species("A", "cell", concentration=4),
            species("B", "cell", concentration=0),
            species("X", "bag", amount=6),
            reaction("balance", {"A": 1}, {"B": 1}, "3 * A - B", fast=True),
            reaction("loss", {"B": 1}, {}, "cell * B", fast=False),
            algebraic("bag - z - 2"),
            algebraic("z ** 3 - A ** 3"),
            event("time >= 1", {"A": "A + 4"}),
        ),
        version=1,
    )
    a = np.exp(-0.75 * T) + np.where(T < 1, 0, np.exp(-0.75 * (T - 1)))
    check(path, {"A": a, "B": 3 * a, "z": a, "X": 6 / (a + 2)})


def test_a_fast_reaction_runs_to_the_balance_that_is_stable():
    path = save(
        model(
            compartment("cell", 1),
            parameter("k", 1),
            species("A", "cell", concentration=5),
            species("B", "cell", concentration=1),
            reaction("autocatalysis", {"A": 1}, {"B": 1}, "k * A * B", fast=True),
            defined("earlier", "delay(A, 0.6)"),
        ),
        version=1,
    )
    check(path, {"A": 0, "earlier": 5 * (T < 0.6)})
    check(path, {"A": 6, "earlier": 5 + (T > 0.6)}, {"k": -1})
    check(path, {"A": 5, "earlier": 5}, {"B": 0})


def test_events():
    names = ["early", "late", "lost", "order", "start", "strict", "a", "b"]
    path = save(
        model(
            *(parameter(name, int(name == "b"), constant=False) for name in names),
            event("time >= 0.25", {"early": "time"}, delay="0.5"),
            event("time >= 0.25", {"late": "time"}, delay="0.5", early=False),
            event("time >= 0.25 and time < 0.6", {"lost": "1"}, delay="0.5", persistent=False),
            event("time >= 1", {"order": "10 * order + 1"}, priority="1", early=False),
            event("time >= 1", {"order": "10 * order + 2"}, priority="2", early=False),
            event("true", {"start": "start + 1"}, initial=False),
            event("true", {"start": "start + 10"}),
            event("time > 1", {"strict": "1"}),
            event("order > 20", {"a": "b", "b": "a"}, early=False),
        )
    )
    expected = {"early": 0.25 * (T >= 0.75), "late": 0.75 * (T >= 0.75), "lost": 0, "order": 21 * (T >= 1)}
    check(path, expected | {"start": 1, "strict": T > 1, "a": T >= 1, "b": T < 1})


def test_a_long_piecewise_in_time_is_a_table():
    # Pieces hold from a knot on or only after it, leave a gap or one instant, and overlap.
    forms = [
        "{0} <= time and time < {1}",
        "{0} < time and {1} >= time",
        "time > {0} and not time >= {1}",
        "time <= -1 or {0} < time and time < {2}",
    ]
    kept = [i for i in range(120) if i % 11 != 5]
    chain = "".join(
        f"{i % 7} * k if {forms[i % 4].format(i / 64, (i + 1) / 64, (i + 2) / 64)} else " for i in kept
    )
    chain += "3 if 1.9375 < time and time <= 1e20 else "
    path = save(
        model(parameter("k", 2), *defined("u", chain + "-1"), parameter("x", 0, False), rate("x", "u"))
    )
    assert " if " not in kernelc.import_sbml(path)

    times = np.arange(257) / 128
    out = kernelc.load(path).run(times=times, keep=["u", "x"])
    value = eval(f"lambda time, k=2: {chain} -1")
    assert out["u"][0].tolist() == [value(time) for time in times]
    areas = [value(time - 1 / 256) / 128 for time in times[1:]]
    np.testing.assert_allclose(out["x"][0, 1:], np.cumsum(areas), atol=1e-9)


@pytest.mark.parametrize(
    "piece", ["delay(k, time - 30) if time < 31", "floor(1 / time) if time < 31", "1 if time < 1e100"]
)
def test_a_piecewise_that_a_table_could_spoil_stays_a_chain(piece):
    chain = "".join(f"{i} if time < {i + 1} else " for i in range(30)) + f"{piece} else 0"
    assert "digitize" not in kernelc.import_sbml(save(model(parameter("k", 2), *defined("u", chain))))


def test_level_2_and_a_broken_constraint():
    changing = tag("speciesReference", tag("stoichiometryMath", maths("2 * time")), species="A")
    path = save(
        model(
            tag("compartment", id="point", spatialDimensions=0),
            tag("species", id="A", compartment="point", initialAmount=1),
            tag("reaction", tag("listOfProducts", changing), tag("kineticLaw", maths("1")), id="J"),
            tag("constraint", maths("A < 3")),
        ),
        level=2,
        version=4,
    )
    with pytest.warns(kernelc.FailedSamplesWarning, match="1 invalid"):
        out = kernelc.load(path).run(times=T)
    np.testing.assert_allclose(out["A"][0], np.where(T < 2**0.5, 1 + T**2, np.nan), rtol=1e-6)
    assert "`fail` was reached, at t = 1.414" in out.explain(0)


def test_submodels_from_another_file(tmp_path):
    comp = {"xmlns__comp": "http://www.sbml.org/sbml/level3/version1/comp/version1", "comp__required": True}
    (tmp_path / "parts").mkdir()
    law = reaction("J", {"x": 1}, {}, "k * fast * x", local={"fast": 1})
    part = model(parameter("k", 1), compartment("cell", 1), species("x", "cell", amount=1), law, id="decay")
    save(part, "parts/decay.xml")
    replaced = tag("comp:replacedElement", comp__idRef="k", comp__submodelRef="b")
    submodels = (tag("comp:submodel", comp__id=name, comp__modelRef="outer") for name in "ab")
    whole = model(
        tag("parameter", tag("comp:listOfReplacedElements", replaced), id="fast", value=3, constant=True),
        more=tag("comp:listOfSubmodels", *submodels),
    )
    source = tag(
        "comp:externalModelDefinition", comp__id="outer", comp__source="decay.xml", comp__modelRef="decay"
    )
    path = save(whole + tag("comp:listOfExternalModelDefinitions", source), "parts/whole.xml", **comp)
    check(path, {"a__x": np.exp(-T), "b__x": np.exp(-3 * T), "b__J_fast": 1})

    (tmp_path / "link.dsl").symlink_to("parts/decay.xml")
    with pytest.raises(kernelc.Error, match="a part of the model"):
        kernelc.import_sbml(path, "link.dsl")
    (tmp_path / "parts/decay.xml").write_text('<?xml version="1.0" encoding="UTF-8"?>\n<sbml>')
    with pytest.raises(kernelc.Error, match=r"decay\.xml:\d"):
        kernelc.check(path)
    (tmp_path / "parts/decay.xml").unlink()
    with pytest.raises(kernelc.Error, match=r"cannot read .*decay\.xml"):
        kernelc.check(path)


def test_ids_and_text_stay_harmless():
    text = 'x\n}\rmodel evil { # "\\ \u2028 */'
    notes = tag("notes", tag("p", "} when true { stop } &lt;&amp;", xmlns="http://www.w3.org/1999/xhtml"))
    words = ["in", "true", "pi", "inf", "rtol", "exp", "reaction", "after", "_0", "clock", "new_t", "t_"]
    path = save(
        model(
            compartment("model", 2),
            *(parameter(word, i + 1) for i, word in enumerate(words)),
            species("state", "model", notes, concentration=1, name=text),
            species("t", "model", tag("notes", "bare text"), concentration=0),
            reaction("when", {"state": 1}, {"t": 1}, "model * state * in_ID"),
            defined("sum", " + ".join(f"{word}_ID" for word in words) + " + exp(pi) + 1 / infinity"),
            id="if",
            name=text,
        )
    )
    with pytest.warns(UserWarning, match="`t` is called `t__`"):
        check(
            path,
            {"state": np.exp(-2 * T), "t.amount": 2 - 2 * np.exp(-2 * T), "sum": 79 + math.e**math.pi},
            {"in": 2},
        )
