import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
QUOTATION = re.compile(r"`(examples/embed_\w+/[\w.]+)`[^`]*\n```\w+\n(.*?)```", re.DOTALL)


def test_the_manual_quotes_the_examples_as_they_are():
    quotations = [found for page in ROOT.glob("docs/*.md") for found in QUOTATION.findall(page.read_text())]
    assert len(quotations) >= 6
    for file, quoted in quotations:
        text = (ROOT / file).read_text()
        assert any(textwrap.indent(quoted, margin) in text for margin in ("", "  ", "    ")), (
            f"{file}:\n{quoted}"
        )
