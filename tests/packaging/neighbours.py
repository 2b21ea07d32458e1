"""Usage: neighbours.py NAME...

Imports those packages in that order and gives each work for its threads, twice over. Then kernelc runs in a
forked child. Each result is held against its closed form.
"""

import os
import signal
import sys
import warnings


def use_kernelc():
    import numpy as np

    import kernelc

    model = kernelc.compile(
        "model m { param k = 1; state x = 0; x' = cos(k * t); solve { t1 = 1; rtol = 1e-9 } }"
    )
    k = np.linspace(1, 2, 200_000)
    out = model.run({"k": k}, threads=2, device="cpu")
    assert out.report.threads == 2
    assert np.allclose(out["x"], np.sin(k) / k, rtol=1e-7, atol=0)


def use_numpy():
    import numpy as np

    ones = np.ones((1000, 1000))
    assert (ones @ ones == 1000).all()


def use_mkl():
    """NumPy, where that must have MKL for its products."""
    use_numpy()
    with open("/proc/self/maps") as maps:
        assert "libmkl_intel_thread" in maps.read()


def use_torch():
    import torch

    ones = torch.ones(1000, 1000, dtype=torch.float64)
    assert torch.allclose((ones @ ones).log(), torch.tensor(6.907755278982137, dtype=torch.float64))


def use_numba():
    import numba

    @numba.njit(parallel=True)
    def total(n):
        s = 0
        for i in numba.prange(n):
            s += i
        return s

    assert total(1000) == 499500


def use_jax():
    import jax

    assert jax.jit(lambda x: (x @ x).max())(jax.numpy.ones((500, 500))) == 500


def use_sklearn():
    import numpy as np
    from sklearn.cluster import KMeans

    points = np.repeat([[0.0], [8.0]], 50_000, axis=0)
    assert sorted(KMeans(2, n_init=1).fit(points).cluster_centers_.ravel()) == [0, 8]


for name in sys.argv[1:] * 2:
    globals()["use_" + name]()

# Python and JAX warn of any fork in a process with threads.
warnings.filterwarnings("ignore", ".*fork")
if os.fork() == 0:
    signal.alarm(60)
    use_kernelc()
    os._exit(0)
assert os.wait()[1] == 0
print(" then ".join(sys.argv[1:]))
