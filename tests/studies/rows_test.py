"""The statistics of a run with missing values, and of each of its repeated rows, are NumPy's."""

import numpy as np
import pytest

SOURCE = """
kernel patchy {
  param k = 1
  param u = uniform(0, 1)
  array table[n]
  output y = [k * u, log(u - 0.3)]
  output picked = table[int(k * u)]
}"""


@pytest.mark.parametrize("repeat", [20, 30_001])
def test_each_row_has_numpys_statistics(kernelc, tmp_path, repeat):
    (tmp_path / "m.dsl").write_text(SOURCE)
    command = f"m.dsl --set table=[1,2,3] --sweep k=2,4,1 --repeat {repeat} --out out.npz"
    report = kernelc.report(command, status=3)
    out = np.load("out.npz")
    failed = (out["status"] > 1).reshape(3, repeat)
    assert report["row_failed"] == failed.sum(axis=1).tolist()
    assert report["row_failed"][1] > 0

    by_row = out["y"].reshape(3, repeat, 2)
    rows = [values[~lost] for values, lost in zip(by_row, failed, strict=True)]
    whole = {key: [value] for key, value in report["stats"]["y"].items()}
    for stats, groups in [(report["row_stats"]["y"], rows), (whole, [np.concatenate(rows)])]:
        for i, values in enumerate(groups):
            assert stats["missing"][i] == np.isnan(values).sum(axis=0).tolist()
            np.testing.assert_allclose(stats["mean"][i], np.nanmean(values, axis=0), rtol=1e-12)
            np.testing.assert_allclose(stats["sd"][i], np.nanstd(values, axis=0, ddof=1), rtol=1e-12)
            np.testing.assert_allclose(
                [stats[key][i] for key in ("min", "p05", "p50", "p95", "max")],
                np.nanquantile(values, [0, 0.05, 0.5, 0.95, 1], axis=0),
                rtol=1e-14,
            )
