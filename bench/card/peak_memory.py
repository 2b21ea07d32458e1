"""The time and the memory of one command of the program."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from bench.card.peers import NotRunError, succeeds
from bench.card.settings import BUILD, ROOT


def measured(arguments: list[str], status: int = 0, cache: Path | None = None) -> tuple[float, int]:
    """Seconds, and the peak bytes of the program or its helper, whichever is larger."""
    # A child of this process would inherit its peak, so GNU time stands between.
    if not shutil.which("time") and not succeeds(ROOT / "scripts/install-packages", "time"):
        raise NotRunError("GNU time could not be installed")
    environment = os.environ | ({"KERNELC_CACHE_DIR": str(cache)} if cache else {})
    with tempfile.NamedTemporaryFile("r") as peak:
        command = ["time", "--quiet", "--format=%M", f"--output={peak.name}", f"{BUILD}/bin/kernelc"]
        began = time.perf_counter()
        done = subprocess.run(command + arguments, capture_output=True, text=True, env=environment)
        seconds = time.perf_counter() - began
        if done.returncode != status:
            raise RuntimeError(f"kernelc ended with status {done.returncode}: {done.stderr}")
        return seconds, 1024 * int(peak.read())
