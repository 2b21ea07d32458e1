"""The dosing library against sums over single doses, and other closed forms."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import lambertw

from bench.card.problems import subjects
from bench.workloads.superposition import amounts

ITEMS = ["TIME", "EVID", "AMT", "CMT", "RATE", "II", "ADDL", "SS"]
DECLARATIONS = "; ".join(f"param {item}[n]" for item in ITEMS)
EVENTS = """
  at dose_time(doses, i) for i in 0..dose_count(doses) {
    amount = dosed_amounts(doses, i, amount, START)
    inflow = dosed_inflows(doses, i, inflow)
  }
  solve { t0 = first_time(doses); t1 = last_time(doses); rtol = 1e-10 }
"""
# `p` is the central compartment's lag, bioavailability, rate and duration, and then its rate of elimination.
LINEAR = f"""model linear {{
  {DECLARATIONS}
  param p[5]
  let transfer = [[-1.5, 0], [1.5, -p[4]]]
  state amount[2]
  var inflow[2]
  amount' = transfer @ amount + inflow
  let table = with_bioavailability(with_lag(dose_table({", ".join(ITEMS)}), 2, p[0]), 2, p[1])
  let doses = with_steady_state(with_duration(with_rate(table, 2, p[2]), 2, p[3]), transfer)
  output seen = amount at row_times(doses)
  {EVENTS.replace("START", "0")}
}}"""
PLAIN = [0, 1, 20, 3, 0.2]


@pytest.fixture(scope="module")
def linear(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "linear.dsl"
    file.write_text(LINEAR)
    return file


def dose(time, amt=100, cmt=2, evid=1, **more):
    return {"TIME": time, "EVID": evid, "AMT": amt, "CMT": cmt} | {
        name.upper(): value for name, value in more.items()
    }


def seen(*times):
    return [{"TIME": time} for time in times]


def inputs_of(tables, **more):
    """An item that a row lacks is a missing value."""
    columns = {item: [row.get(item, np.nan) for rows in tables for row in rows] for item in ITEMS}
    return {"n": [len(rows) for rows in tables]} | columns | more


def exact(rows, p):
    central = dict(zip(["ALAG", "F", "R", "D"], p, strict=False))
    rows = [row | central if row.get("CMT") == 2 else row for row in rows]
    return amounts(rows, np.array([[-1.5, 0], [1.5, -p[4]]]))


def random_rows(random, count):
    """Times are whole, so many things coincide."""
    rows = []
    for time in np.sort(random.integers(-6, 2 * count, count)):
        if (kind := random.random()) < 0.6:
            rows.append({"TIME": time, "EVID": random.choice([0, 2, 3], p=[0.85, 0.1, 0.05])})
        elif kind < 0.63:
            rows.append(dose(time, 0, rate=random.choice([-1, 10]), ss=random.choice([1, 2])))
        else:
            cmt = random.choice([1, 2])
            rate = random.choice([0, 0, 12.5, 50, -1, -2][: 2 + 2 * cmt])
            more = {"ii": random.choice([2, 4, 6]), "addl": random.choice([0, 1, 5]), "rate": rate}
            evid, ss = (
                random.choice([1, 4], p=[0.9, 0.1]),
                random.choice([0, 1, 2, 3], p=[0.7, 0.1, 0.15, 0.05]),
            )
            rows.append(dose(time, random.choice([50, 100]), cmt, evid, ss=ss, **more))
    return rows


def random_subjects(random):
    # The longest have too many rows for their doses to be searched for.
    tables = [random_rows(random, count) for count in [*random.integers(1, 25, 120), 90, 150]]
    choices = [[0, 0, 1, 4, 6, 13], [0.5, 1], [10, 25], [2, 4, 7], [0.1, 0.4]]
    return tables, np.array([[random.choice(values) for values in choices] for _ in tables])


@pytest.mark.parametrize(
    ("options", "share"), [((), 1e-8), (("--precision", "f32", "--set", "rtol=1e-5"), 1e-3)]
)
def test_any_table_gives_the_sum_of_its_doses(kernelc, linear, random, options, share):
    tables, p = random_subjects(random)
    results = kernelc.run(linear, inputs_of(tables, p=p), *options)
    for subject, rows in enumerate(tables):
        expected = exact(rows, p[subject])
        found = results["seen"][subject, : len(rows)]
        assert_allclose(found, expected, atol=share * max(expected.max(), 100), rtol=0, err_msg=f"{rows}")


def test_rows_at_one_time_keep_their_order(kernelc, linear):
    left = 100 * np.exp(-0.2 * 12)
    cases = [
        (0, [*seen(5), dose(5), *seen(5), dose(5, 10), *seen(5)], [0, 100, 100, 110, 110]),
        (0, [dose(0), *seen(0), dose(0, 0, evid=3), *seen(0)], [100, 100, 0, 0]),
        # An additional dose comes after all the rows of its time, and a lagged one before them.
        (0, [dose(0, ii=12, addl=1), *seen(12), dose(12, 1), *seen(12)], [100, left, left + 1, left + 1]),
        (0.2, [dose(0.1), *seen(0.3)], [0, 100]),
        (0, [dose(0, ii=12, ss=1)], [100 / (1 - left / 100)]),
        (0, [], []),
    ]
    p = [[lag, *PLAIN[1:]] for lag, *_ in cases]
    results = kernelc.run(linear, inputs_of([rows for _, rows, _ in cases], p=p))
    for found, (*_, expected) in zip(results["seen"], cases, strict=True):
        assert_allclose(found[: len(expected), 1], expected, rtol=1e-9)


def test_infusions_that_overlapped_leave_nothing_flowing(kernelc, linear):
    rows = [dose(0, rate=10.1), dose(1, rate=30.7), dose(2, rate=7.3), *seen(30)]
    assert_array_equal(kernelc.run(linear, inputs_of([rows], p=PLAIN))["inflow"], 0)


def test_derivatives_are_those_of_the_sum(kernelc, random):
    source = LINEAR.replace("output seen = amount at", "output slope = diff(amount[1], p) at")
    tables = [random_rows(random, 12) for _ in range(40)]
    # At a kink, such as an observation at the end of an infusion, there is no derivative.
    p = random.uniform([0.1, 0.5, 10, 1, 0.1], [9, 1, 30, 7, 0.4], (len(tables), 5))
    # A lag of 0, and infusions that end just as the next begins, put events that move apart at one instant.
    tables += [[dose(0, ii=4, addl=2, rate=-2, ss=ss), *seen(1, 6.5, 15)] for ss in (0, 1)]
    p = np.vstack([p, *[[0, 1, 20, 4, 0.2]] * 2])
    results = kernelc.run(kernelc.write(source), inputs_of(tables, p=p))
    step = 1e-5
    for subject, rows in enumerate(tables):
        # A dose's own row is at the kink of its lag.
        kept = slice(int(subject >= 40), len(rows))
        expected = [
            (exact(rows, p[subject] + move) * 4 - exact(rows, p[subject] + 2 * move))[kept, 1]
            - 3 * exact(rows, p[subject])[kept, 1]
            for move in step * np.eye(5)
        ]
        expected = np.transpose(expected) / (2 * step)
        assert_allclose(results["slope"][subject, kept], expected, atol=1e-6 * (1 + abs(expected).max()))


BAD_ROWS = [
    ([dose(3, -1)], PLAIN, "AMT must be 0 or more, with TIME = 3"),
    ([dose(3, cmt=3)], PLAIN, "CMT is past the last compartment"),
    ([dose(3, evid=101)], PLAIN, "EVID must be"),
    ([dose(3, evid=0)], PLAIN, "not a dose"),
    ([dose(3, rate=-3)], PLAIN, "RATE must be"),
    ([dose(3, cmt=1, rate=-1)], PLAIN, "needs `with_rate`"),
    ([dose(3, cmt=1, rate=-2)], PLAIN, "needs `with_duration`"),
    ([dose(3, addl=2)], PLAIN, "needs an II"),
    ([dose(3, addl=1e9, ii=12)], PLAIN, "ADDL must be a count"),
    ([dose(3, ss=1)], PLAIN, "needs an II"),
    ([*seen(4), dose(3), *seen(5)], PLAIN, "TIME goes back"),
    ([dose(3)], [-1, *PLAIN[1:]], "a lag must be"),
    ([dose(3, ss=1, ii=12)], [*PLAIN[:4], 0], "no steady state"),
    ([dose(3, 0, ss=1, rate=5)], [*PLAIN[:4], -0.1], "no steady state"),
]


def test_a_bad_row_fails_its_subject_alone_and_says_why(kernelc, linear):
    tables = [[dose(3)], *(rows for rows, *_ in BAD_ROWS)]
    results = kernelc.run(linear, inputs_of(tables, p=[PLAIN, *(p for _, p, _ in BAD_ROWS)]), exit_status=3)
    assert results["status"].tolist() == [0] + [6] * len(BAD_ROWS)
    for rows, p, reason in BAD_ROWS[:2] + BAD_ROWS[-1:]:
        np.savez(kernelc.folder / "one.npz", **inputs_of([rows], p=p))
        said = kernelc.call("run", linear, "--in", "one.npz", exit_status=3).stderr
        assert re.search(rf"linear.dsl:\d+: `dos.*` fails, since .*{reason}", said), said


SATURABLE = f"""model saturable {{
  param TIME[n]; param EVID[n]; param AMT[n]; param SS[n]
  state amount = [5]
  var inflow[1]
  amount' = -8 * amount / (20 + amount) + inflow
  let doses = dose_table(stacked_times(TIME, EVID), EVID, AMT, 1, 0, 12, 1, SS)
  output seen = amount[0] at row_times(doses)
  {EVENTS.replace("START", "5")}
}}"""


def test_a_nonlinear_model_takes_doses_and_resets_but_no_steady_state(kernelc):
    def after(start, time):
        return 20 * lambertw(start / 20 * np.exp((start - 8 * time) / 20)).real

    rows = [dose(0), *seen(6, 15), dose(0, 50, evid=4), *seen(3)]
    inputs = inputs_of([rows, [dose(0, ss=1)]])
    columns = {name: inputs[name] for name in ("n", "TIME", "EVID", "AMT", "SS")}
    results = kernelc.run(kernelc.write(SATURABLE), columns, exit_status=3)
    expected = [105, after(105, 6), after(after(105, 12) + 100, 3), 55, after(55, 3)]
    assert_allclose(results["seen"][0], expected, rtol=1e-8)
    assert results["status"].tolist() == [0, 6]


def test_a_matrix_that_depends_on_the_amounts_is_refused(kernelc):
    source = SATURABLE.replace("let doses =", "let table =").replace(
        "output seen", "let doses = with_steady_state(table, [-8 / (20 + amount)])\n  output seen"
    )
    assert "cannot use a state" in kernelc.call("run", kernelc.write(source), exit_status=1).stderr


def test_a_models_own_names_hide_the_librarys(kernelc):
    source = """fn dose_time(x) = 2 * x
        const _time = 4
        kernel own { param dose_count = 1; output y = dose_time(dose_count + _time) }"""
    assert kernelc.run(kernelc.write(source), {})["y"].tolist() == [10]


def test_the_example_gives_the_sum_of_its_doses(kernelc):
    table = np.genfromtxt(kernelc.examples / "population.csv", delimiter=",", skip_header=2, names=True)
    results = kernelc.run("population.dsl", {}, "--in", kernelc.examples / "population.csv", "--by", "ID")
    assert results["ID"].tolist() == [1, 2, 3, 4, 5]
    for index, name in enumerate(results["ID"]):
        rows = table[table["ID"] == name]
        subject = {item: np.nan_to_num(rows[item]) for item in [*ITEMS, "WT"]}
        subject |= {"n": [len(rows)], "lag": [0.5], "eta": results["eta"][[index]]}
        assert_allclose(results["conc"][index, : len(rows)], subjects.concentrations(subject), 1e-5, 1e-6)
