"""The TextMate grammar, under the highlighter of the editor babi."""

import re
import shutil
from pathlib import Path

import pytest
from babi.highlight import Grammars, highlight_line

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def scopes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammars")
    shutil.copy(ROOT / "editors/vscode/dsl.tmLanguage.json", folder / "source.kernelc.json")
    compiler = Grammars(str(folder)).compiler_for_scope("source.kernelc")

    def of(line):
        _, regions = highlight_line(compiler, compiler.root_state, line, first_line=True)
        return {line[r.start : r.end]: r.scope[-1].removesuffix(".kernelc") for r in regions if r.scope[1:]}

    return of


def test_every_reserved_word_is_marked_but_no_name_that_holds_one(scopes):
    listed = re.search(r"keywords = .*?\{(.*?)\}", (ROOT / "dsl/words.hpp").read_text(), re.DOTALL)[1]
    keywords = re.findall(r"\w+", listed)
    assert len(keywords) >= 30
    for keyword in keywords:
        assert list(scopes(keyword)) == [keyword]
        assert not scopes(f"{keyword}_2 ω{keyword}")


def test_noise_is_marked_only_where_it_declares_one(scopes):
    assert scopes("noise w") == {"noise": "storage.type"}
    assert "noise" not in scopes("noise' = -noise at times")


def test_numbers_end_where_the_lexer_ends_them(scopes):
    found = scopes("x2[0..=1_000] + 1.e-3 * .5i - 2..3")
    assert {text for text, scope in found.items() if scope == "constant.numeric"} == {
        "0",
        "1_000",
        "1.e-3",
        ".5i",
        "2",
        "3",
    }


def test_declarations_strings_and_comments(scopes):
    assert scopes("""import "a#b"; model ω { var n: int; x' = f(t) } # if "no\"""") == {
        "import": "keyword.control",
        '"a#b"': "string.quoted.double",
        "model": "storage.type",
        "ω": "entity.name.type",
        "var": "storage.type",
        "int": "support.type",
        "'": "keyword.operator.derivative",
        "=": "keyword.operator",
        "f": "entity.name.function.call",
        "t": "variable.language",
        '# if "no"': "comment.line.number-sign",
    }
