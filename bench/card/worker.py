"""The process of one arm. It answers pickled calls of `Host`'s methods."""

import ast
import ctypes
import importlib
import multiprocessing
import os
import pickle
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def processes() -> list[Path]:
    return [Path("/proc/self"), *(Path(f"/proc/{child.pid}") for child in multiprocessing.active_children())]


def resident_bytes(field: str) -> int:
    statuses = ((process / "status").read_text() for process in processes())
    return sum(1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0]) for status in statuses)


class Host:
    run: Callable[[], Any] | None = None

    def __init__(self, module: str) -> None:
        self.module = module
        self.last: Any = None
        self.bytes_before = 0
        self.peak_bytes: int | None = None

    def import_libraries(self) -> float:
        """Runs the arm's `import` lines alone, so that defining its model falls to `first_result`."""
        source = Path(__file__).parents[2].joinpath(*self.module.split(".")).with_suffix(".py").read_text()
        imports = [line for line in ast.parse(source).body if isinstance(line, ast.Import | ast.ImportFrom)]
        began = time.perf_counter()
        exec("\n".join(map(ast.unparse, imports)), {})
        return time.perf_counter() - began

    def first_result(self, start: Any, options: dict[str, Any]) -> float:
        began = time.perf_counter()
        self.last = importlib.import_module(self.module).prepare(start, **options)()
        return time.perf_counter() - began

    def prepare(self, start: Any, options: dict[str, Any]) -> None:
        self.run = self.last = self.peak_bytes = None
        ctypes.CDLL(None).malloc_trim(0)
        for process in processes():
            (process / "clear_refs").write_text("5")  # Resets the peak.
        self.bytes_before = resident_bytes("VmRSS")
        self.run = importlib.import_module(self.module).prepare(start, **options)

    def time_calls(self, calls: int) -> float:
        assert self.run
        self.last = None
        began = time.perf_counter()
        for _ in range(calls):
            self.last = self.run()
        seconds = time.perf_counter() - began
        # Sending the results makes copies, so only the first peak is the arm's own.
        self.peak_bytes = self.peak_bytes or resident_bytes("VmHWM")
        return seconds

    def results(self) -> Any:
        return dict(self.last)

    def memory(self) -> dict[str, int]:
        assert self.peak_bytes
        return {"peak_bytes": self.peak_bytes, "added_bytes": self.peak_bytes - self.bytes_before}


def serve(host: Host) -> None:
    with open(0, "rb") as requests, open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # Some peers print.
        while requests.peek(1):
            method, *arguments = pickle.load(requests)
            pickle.dump(getattr(host, method)(*arguments), answers, protocol=5)
            answers.flush()


if __name__ == "__main__":
    serve(Host(sys.argv[1]))
