"""What a user of Jupyter sees, from a real kernel."""

import os
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient

LONG_RUN = """
slow = kernelc.compile("model m { param k = uniform(1, 2); state x = 1; x' = cos(k * t) }")
import time
samples = 64
while True:
    start = time.monotonic()
    slow.run({"t1": 2000}, n=samples)
    if time.monotonic() - start > 1:
        break
    samples *= 2
"""


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """Those of each cell of code."""
    folder = tmp_path_factory.mktemp("jupyter")
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/notebook.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(LONG_RUN))
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}})
    client.km = client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", str(folder / "kernel")
    client.execute(cleanup_kc=True, env=os.environ | {"IPYTHONDIR": str(folder)})
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


def shown(outputs, kind):
    return [output.data[kind] for cell in outputs for output in cell if kind in output.get("data", ())]


def test_plots_and_tables_show_themselves(outputs):
    pictures = [ElementTree.fromstring(svg) for svg in shown(outputs, "image/svg+xml")]
    labels = [set(picture.itertext()) for picture in pictures]
    assert len(labels) == 4
    assert {"t", "angle", "speed"} <= labels[0]
    assert {"angle", "speed"} <= labels[1]
    assert {"push", "speed"} <= labels[2]
    assert {"friction", "push"} <= labels[3]
    assert "in water" in shown(outputs, "text/html")[1]


def test_a_failure_is_explained(outputs):
    assert "`sqrt(level)` is NaN" in shown(outputs, "text/plain")[-1]


def test_a_long_run_shows_its_progress(outputs):
    lines = "".join(output.text for output in outputs[-1])
    assert "100%" in lines
    assert " samples" in lines
