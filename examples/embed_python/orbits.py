"""Follows orbits of many shapes for one period. It needs the package kernelc, which brings NumPy."""

import sys
from pathlib import Path

import numpy as np

import kernelc

eccentricity = np.linspace(0, 0.9, 1000)
r = np.outer(1 - eccentricity, [1, 0, 0])
v = np.outer(np.sqrt((1 + eccentricity) / (1 - eccentricity)), [0, 1, 0])
start = r.copy()

model = kernelc.load(Path(__file__).with_name("kepler.dsl"))
out = model.run({"r": r, "v": v, "mu": 1.0, "t1": np.pi}, threads=2)
print("the last orbit reaches", out["r"][-1], "with status", kernelc.Status(out["status"][-1]).name)

# Each run takes the orbits a tenth of a period on, in place.
advance = model.prepare({"r": r, "v": v, "t1": 0.2 * np.pi}, out={"r": r, "v": v})
for _ in range(10):
    advance.run()

miss = np.abs(r - start).max()
print(f"every orbit closes to within {miss:.1e}")
sys.exit(0 if miss < 1e-6 else 1)
