"""Counts the lines that a user writes for an arm: all but blank lines, comments and docstrings."""

import ast
from pathlib import Path

from bench.card.arm_process import Arm
from bench.card.settings import ROOT

ARMS = ROOT / "bench/card/arms"
# They join an arm to the card, and are no part of solving the problem.
HARNESS = {"interface.py", "native.py", "native.hpp"}


def count_lines(file: Path) -> int:
    lines = [line.strip() for line in file.read_text().splitlines()]
    if file.suffix == ".py":
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                for number in range(node.lineno - 1, node.end_lineno or 0):
                    lines[number] = ""
    comment = "//" if file.suffix in (".cpp", ".hpp") else "#"
    return sum(bool(line) and not line.startswith(comment) for line in lines)


def files_of(arm: Arm) -> list[Path]:
    own = ARMS / arm.options.get("source", f"{arm.module}.py")
    text = own.read_text()
    shared = [
        file for file in ARMS.glob("*.*") if f"arms/{file.name}" in text or f"arms.{file.stem} " in text
    ]
    examples = [ROOT / "examples" / arm.options["example"]] if "example" in arm.options else []
    return [file for file in [own, *shared, *examples] if file.name not in HARNESS]


def lines_of(arm: Arm) -> int:
    return sum(map(count_lines, files_of(arm)))
