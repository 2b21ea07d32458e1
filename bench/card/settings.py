"""What every section is given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KERNELC_BUILD", ROOT / "build"))
SCRATCH = ROOT / "build/card"
CACHES = SCRATCH / "caches"

Record = dict[str, Any]
"""Part of the JSON."""


@dataclass(frozen=True)
class Settings:
    threads: int
    rounds: int
    quick: bool = False
    most_samples: int | None = None
    only: Sequence[str] = ()
    xray_tables: list[Path] | None = None
    networks: Path | None = None

    def sizes(self, sizes: Sequence[int], quick: int) -> Sequence[int]:
        return [quick] if self.quick else sizes

    def samples(self, wanted: int) -> int:
        return min(wanted, self.most_samples or (1000 if self.quick else wanted))

    def selects(self, name: str) -> bool:
        return not self.only or any(word.lower() in name.lower() for word in self.only)
