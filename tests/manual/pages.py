import os
import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("KERNELC", ROOT / "build/bin/kernelc")).resolve()
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str
    source: Path | None
    """The file that the paragraph before it says it comes from."""


def blocks_in(page):
    text = page.read_text()
    for found in FENCE.finditer(text):
        lead = text[: found.start()].rstrip().rsplit("\n\n", 1)[-1]
        named = re.search(r"`((?:examples|tests)/[\w./]+)`[^`]*:$", lead)
        yield Block(found[1], found[2], ROOT / named[1] if named else None)


def prose_of(page):
    return FENCE.sub("", page.read_text())
