"""What the manual lists is what the program has."""

import re
import subprocess

import pytest

import kernelc
from kernelc._options import StudyOptions
from tests.manual.pages import PAGES, PROGRAM, ROOT, prose_of

PRODUCT = [
    "api",
    "cache",
    "cli",
    "compiler",
    "dsl",
    "import",
    "module",
    "python",
    "runtime",
    "study",
    "support",
    "tools",
]


def help_of(command):
    return subprocess.check_output([PROGRAM, command, "--help"], text=True)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose_of(page)):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not anchor or anchor in anchors_in(target), f"{file}#{anchor}"
    folders = "|".join([*PRODUCT, "bench", "cmake", "editors", "examples", "include", "scripts", "tests"])
    for path in re.findall(rf"`((?:{folders})/[\w./-]*)[` ]", prose_of(page)):
        assert (ROOT / path).exists() or (ROOT / "tests" / path).exists(), path


@pytest.mark.parametrize(
    ("command", "page"), [("run", "command-line.md"), ("build", "modules.md"), ("sensitivity", "sampling.md")]
)
def test_the_options_are_those_of_the_help(command, page):
    options = help_of(command).split("Options:")[1].split("\n\n")[0]
    offered = [set(names.split(",")) for names in re.findall(r"^  (-[\w,-]+)", options, re.MULTILINE)[1:]]
    first_cells = " ".join(re.findall(r"^\| (`-.*?) \|", (ROOT / "docs" / page).read_text(), re.MULTILINE))
    listed = set(re.findall(r"`(-[\w-]+)", first_cells))
    assert all(names & listed for names in offered)
    assert listed <= set().union(*offered)


def test_the_options_of_a_fit_are_on_its_page():
    own = set(re.findall(r"^  (--\w+)", help_of("fit"), re.MULTILINE)) - set(
        re.findall(r"--\w+", help_of("run"))
    )
    assert own == set(re.findall(r"^\| `(--\w+)", (ROOT / "docs/fitting.md").read_text(), re.MULTILINE))


def test_all_that_python_offers_is_on_its_page():
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", prose_of(ROOT / "docs/python.md")))))
    functions = {name for name in kernelc.__all__ if name.islower()}
    of_results = {name for name in vars(kernelc.Results) if not name.startswith("_")}
    assert functions | of_results | StudyOptions.__annotations__.keys() <= named


def test_every_variable_that_is_read_is_in_the_help_and_the_manual():
    sources = "".join(file.read_text() for folder in PRODUCT for file in (ROOT / folder).rglob("*.cpp"))
    read = set(re.findall(r'"(KERNELC_[A-Z_]+)"', sources)) - {"KERNELC_BOOL"}  # a type, in headers
    assert read == set(re.findall(r"KERNELC_\w+", help_of("run")))
    assert read == set(re.findall(r"KERNELC_\w+", (ROOT / "docs/command-line.md").read_text()))


def test_the_reserved_words_are_the_lexers():
    lexers = re.search(r"keywords = .*?\{(.*?)\}", (ROOT / "dsl/words.hpp").read_text(), re.DOTALL)[1]
    listed = re.search(r"reserved:\n\n```text(.*?)```", (ROOT / "docs/language.md").read_text(), re.DOTALL)[1]
    assert sorted(re.findall(r"\w+", lexers)) == listed.split()


def test_every_limit_is_listed():
    page = (ROOT / "docs/limits.md").read_text()
    limits = re.findall(r"constexpr \S+ (\w+) = \D*([\d']+)", (ROOT / "dsl/limits.hpp").read_text())
    assert len(limits) > 10
    for name, value in limits:
        assert re.search(rf"\| {int(value.replace(chr(39), '')):,}\b(?!,)", page), name


def test_the_glossary_is_in_alphabetical_order():
    words = re.findall(r"^## (.*)", (ROOT / "docs/glossary.md").read_text(), re.MULTILINE)
    assert "Sample" in words
    assert words == sorted(words, key=str.lower)
