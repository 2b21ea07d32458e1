"""The models that the tests of JAX and PyTorch share. Each set of names in a gradient costs a compile."""

import functools

import numpy as np

import kernelc

SOURCES = {
    "waves": """
kernel waves {
  array c[m]
  param x
  param r[2] = [1, 0]
  param big: int = 1
  output y = r[0] * sum(c[j] * sin((j + 1) * x) for j in 0..m) + r[1]^2
  output scaled = c * x
  output twice = 2 * big
}""",
    "turn": "kernel turn { param z: complex; param a; output w = z * z * exp(1i * a) }",
    "decay": """
model decay {
  param k = uniform(0.5, 2)
  state x = 1
  let rate = k * x
  x' = -rate
  solve { t1 = 1; rtol = 1e-11; atol = 1e-13 }
}""",
    "noisy": "kernel noisy { param s; output y = s * normal(0, 1) }",
    "rows": "kernel rows { param v[n]; param s; output each = s * v * v; output total = s * sum(v * v) }",
}
C = np.array([0.5, -1.0, 2.0])
X = np.array([0.1, 0.7, 1.3, 2.0])
R = np.array([1.5, 0.25])
K = np.array([0.5, 1.0, 2.0])
TIMES = np.array([0.25, 0.5, 1.0])


@functools.cache
def model(name, precision="f64"):
    return kernelc.compile(SOURCES[name], precision=precision)


def waves_y(c, x, r):
    return r[0] * np.sin(np.outer(x, [1, 2, 3])) @ c + r[1] ** 2


def waves_gradients(c, x, r):
    """Of the sum of `y`."""
    angles = np.outer(x, [1, 2, 3])
    return {
        "c": r[0] * np.sin(angles).sum(0),
        "x": r[0] * np.cos(angles) @ (c * [1, 2, 3]),
        "r": np.array([(np.sin(angles) @ c).sum(), 2 * r[1] * len(x)]),
    }
