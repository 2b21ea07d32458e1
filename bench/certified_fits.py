"""Holds fits against NIST's certified values and against SciPy. `scripts/check-fits` runs it."""

import re
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import least_squares

import kernelc

Reals = NDArray[np.float64]

ORAL_DOSE = """
model oral {
  param times[n]
  param seen[n]
  param dose
  param ka = 1.5
  param cl = 3
  param v = 30
  state gut = dose
  state central = 0
  gut' = -ka * gut
  central' = ka * gut - cl / v * central
  output conc = central / v at times
  solve { t1 = max(times), rtol = 1e-10 }
}
"""


@dataclass
class NistSet:
    formula: str
    """In the language, of `b[0]`, `b[1]`, ... and the data's columns."""
    data: dict[str, Reals]
    starts: Reals
    """The far one, and then the near one."""
    values: Reals
    deviations: Reals


def read_nist_set(path: Path) -> NistSet:
    text = path.read_text()
    head, rows = text.rsplit("Data:", 1)
    names, *lines = rows.strip().splitlines()
    data = dict(zip(names.split(), np.loadtxt(lines).T.copy(), strict=True))
    response, formula = re.findall(r"(log\[y\]|\by)\s+=\s+(.*?)\+\s+e\s", head.split("Model:")[1], re.S)[0]
    if response != "y":
        data["y"] = np.log(data["y"])
    for old, new in (("[", "("), ("]", ")"), ("**", "^"), ("arctan", "atan"), ("-.", "-0.")):
        formula = formula.replace(old, new)
    formula = re.sub(r"b(\d)", lambda b: f"b[{int(b[1]) - 1}]", " ".join(formula.split()))
    table = np.loadtxt(re.findall(r"^\s*b\d\s*=(.*)$", head, re.M))
    return NistSet(formula, data, table[:, :2].T.copy(), table[:, 2], table[:, 3])


def digits(found: Reals, certified: Reals) -> float:
    return float(-np.log10(np.max(np.abs(found / certified - 1)) + 1e-16))


def fit_by_scipy(nist: NistSet, start: Reals) -> float:
    """The most digits that either method finds, with exact derivatives and the tightest tolerances."""
    names = {"exp": np.exp, "sin": np.sin, "cos": np.cos, "atan": np.arctan, "pi": np.pi, "__builtins__": {}}
    formula = compile(nist.formula.replace("^", "**") + " - y", "formula", "eval")
    tight = {"xtol": 1e-15, "ftol": 1e-15, "gtol": 1e-15, "max_nfev": 10_000, "jac": "cs", "x_scale": "jac"}
    fits = [
        least_squares(lambda b: eval(formula, names, nist.data | {"b": b}), start, method=method, **tight)
        for method in ("trf", "lm")
    ]
    return max(digits(fit.x, nist.values) for fit in fits)


def check_nist(folder: Path) -> bool:
    print("set        start  digits  of deviations  iterations  converged  SciPy's digits")
    passes = True
    solved = {"kernelc": 0, "SciPy": 0}
    paths = sorted(folder.glob("*.dat"))
    for path in paths:
        nist = read_nist_set(path)
        arrays = "".join(f"array {name}[n]\n" for name in nist.data)
        source = f"kernel nist {{\n{arrays}param b[{len(nist.values)}]\noutput f = {nist.formula}\n}}"
        fits = kernelc.compile(source).fit(nist.data | {"b": nist.starts}, fit="b", match={"f": "y"})
        for i, start in enumerate(("far", "near")):
            own, of_errors = digits(fits["b"][i], nist.values), digits(fits["b.se"][i], nist.deviations)
            converged, peer = bool(fits["fit.converged"][i]), fit_by_scipy(nist, nist.starts[i])
            is_right = converged and own >= 6 and of_errors >= 3
            passes &= is_right or (start == "far" and not converged)
            if start == "far":
                solved["kernelc"] += is_right
                solved["SciPy"] += peer >= 6
            print(
                f"{path.stem:10} {start:5} {own:7.1f} {of_errors:14.1f} {fits['fit.iterations'][i]:11}"
                f"  {converged!s:9} {peer:15.1f}"
            )
    print(f"From the far start, of {len(paths)} sets: kernelc {solved['kernelc']}, SciPy {solved['SciPy']}")
    return bool(paths) and passes and solved["kernelc"] >= solved["SciPy"]


def check_theophylline(path: Path) -> bool:
    """kernelc integrates the equations, and SciPy fits their closed form."""
    table = pd.read_csv(path)
    rows = table.assign(dose=table.groupby("ID")["AMT"].transform("max")).query("EVID == 0")
    rows = rows.rename(columns={"TIME": "times", "DV": "seen"})[["ID", "times", "seen", "dose"]]
    names = ["ka", "cl", "v"]
    fits = kernelc.compile(ORAL_DOSE).fit(rows, by="ID", fit=names, match={"conc": "seen"})

    def residuals(p: Reals, t: Reals, seen: Reals, dose: Reals) -> Reals:
        ka, k = p[0], p[1] / p[2]
        return np.asarray(dose / p[2] * ka / (ka - k) * (np.exp(-k * t) - np.exp(-ka * t)) - seen)

    print("\nID        ka        cl         v  digits  of deviations")
    passes = bool(fits["fit.converged"].all())
    for i, (subject, own) in enumerate(rows.groupby("ID", sort=False)):
        data = tuple(own[name].to_numpy() for name in ("times", "seen", "dose"))
        peer = least_squares(residuals, [1.5, 3, 30], jac="cs", args=data, xtol=1e-15, ftol=1e-15, gtol=1e-15)
        errors = np.sqrt(np.diag(np.linalg.inv(peer.jac.T @ peer.jac)) * 2 * peer.cost / (len(own) - 3))
        found = np.array([fits[name][i] for name in names])
        agreement = digits(found, peer.x), digits(np.array([fits[f"{name}.se"][i] for name in names]), errors)
        passes &= min(agreement) >= 6
        print(
            f"{subject:2} {found[0]:9.5f} {found[1]:9.5f} {found[2]:9.5f} "
            f"{agreement[0]:7.1f} {agreement[1]:14.1f}"
        )
    return passes


def main() -> int:
    folder = Path(sys.argv[1])
    warnings.simplefilter("ignore", RuntimeWarning)
    results = [check_nist(folder / "fitting"), check_theophylline(folder / "dosing" / "theo_sd.csv")]
    print("\npassed" if all(results) else "\nFAILED")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
