"""Each page's snippets run in order in one folder, as a reader would run them. So do --help's examples."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import pytest

from tests.manual.pages import PAGES, PROGRAM, ROOT, blocks_in, prose_of

# These build, install, test or time kernelc itself, so no test can run them. CI runs the scripts.
ABOUT_THE_BUILD = re.compile(r"(scripts/\S+|\.ci/run|bench/card/run)(\s|$)")
# Likewise. scripts/check-packages makes and tries each package.
ABOUT_PACKAGES = ("cmake -B build", "cmake --install", "cpack ", "sudo apt install ./", "pip install ")
# Only scripts/check-long installs it.
ONLY_IN_LONG_CHECKS = re.compile(r"\bimport .*\bnumpyro\b")
HAS_MPI = shutil.which("mpirun") and PROGRAM.with_name("kernelc-mpi.so").exists()


def shortened(text):
    """A command or a study with far fewer samples. Only a long check runs sweeps and studies as they are."""
    text = re.sub(r"-n (1e[6-9]|10{6,})\b", "-n 1000", text)
    if "KERNELC_TEST_LONG" in os.environ:
        return text
    return re.sub(r"(--sweep \S+:|\bcount = |^n = )[\d_]{3,}\b", r"\g<1>16", text, flags=re.MULTILINE)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def top_folder(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for study in Path("examples").glob("*.toml"):
        study.write_text(shortened(study.read_text()))
    for folder in ("docs", "build"):
        Path(folder).mkdir()
    Path("build/bin").symlink_to(PROGRAM.parent)
    settings = {
        "PATH": os.pathsep.join([str(PROGRAM.parent), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "KERNELC_CACHE_DIR": str(cache),
        "KERNELC_CUDA_DRIVER": "no GPU",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_btl": "self,tcp",
        "OMPI_MCA_btl_tcp_if_include": "lo",
        "OMPI_MCA_oob_tcp_if_include": "lo",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


def run_line(line, status=0):
    """Gives all that it prints."""
    line = shortened(line)
    if not HAS_MPI:
        line = re.sub(r"^mpirun .*?(?=kernelc)", "", line)
    done = subprocess.run(["bash", "-ec", line], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if "cannot find an NVRTC" in done.stdout:
        pytest.skip("NVRTC is not installed")
    assert done.returncode == status, f"{line}\n{done.stdout}"
    return done.stdout


def run_shell(text):
    for line in text.splitlines():
        if ABOUT_THE_BUILD.match(line):
            assert os.access(ROOT / line.split()[0], os.X_OK), line
        elif not line.startswith(ABOUT_PACKAGES):
            run_line(line)


def run_source(text):
    """A model is saved under its own name, where later snippets find it."""
    unit = re.search(r"^(?:model|kernel) (\w+)", text, re.MULTILINE)
    file = Path(f"{unit[1] if unit else 'library'}.dsl")
    file.write_text(text)
    assert run_line(f"kernelc check {file}") == ""
    if unit:
        run_line(f"kernelc run {file}")


def run_transcript(text):
    """`$ cat FILE` shows a file that is to be made. Other commands must print what follows them.

    There, `...` stands for any text.
    """
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        if command.startswith("cat "):
            Path(command.split()[1]).write_text(shown)
        else:
            status = 1 if ": error: " in shown else 3 if re.search(r"samples? failed", shown) else 0
            assert re.fullmatch(
                re.escape(shown).replace(re.escape("..."), ".*"), run_line(command, status), re.DOTALL
            )


def run_python(text):
    subprocess.run([sys.executable, "-W", "error", "-c", text], check=True)


def run_session(text, names):
    """Lines typed at Python's prompt must print what follows them, and warn only where a comment says so."""
    session = doctest.DocTestParser().get_doctest(text, names, "session", None, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert not runner.run(session, clear_globs=False).failed
    assert len(caught) == text.count("# warns"), [str(warning.message) for warning in caught]
    names.update(session.globs)


RUNNERS = {"sh": run_shell, "dsl": run_source, "console": run_transcript, "python": run_python}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_snippets_of(page):
    names = {}
    for language, text, source in blocks_in(page):
        if source:
            # The files themselves are built and run by other tests.
            assert any(
                textwrap.indent(text, margin) in source.read_text() for margin in ("", "  ", "    ")
            ), text
        elif ONLY_IN_LONG_CHECKS.search(text) and "KERNELC_TEST_LONG" not in os.environ:
            continue
        elif language == "python" and text.startswith(">>> "):
            run_session(text, names)
        elif language != "text":
            assert language in RUNNERS, f"nothing runs this, and it names no file:\n{text}"
            RUNNERS[language](text)
    for command in re.findall(r"`(kernelc (?:info|cache \w+|--\w+|\w+ examples/[^`]*))`", prose_of(page)):
        run_line(command)


@pytest.mark.parametrize(
    "command", ["", "check", "run", "build", "emit", "import", "cache", "cache clear", "info"]
)
def test_the_examples_in_the_help_of(command):
    text = run_line(f"kernelc {command} --help")
    assert "Exit status" in text
    run_shell(textwrap.dedent(re.search(r"^Examples:\n((?:  .*\n)+)", text, re.MULTILINE)[1]))


@pytest.mark.parametrize(("kind", "folder"), [("dsl", "examples"), ("toml", ".")])
def test_the_commands_at_the_top_of_the_examples(kind, folder):
    text = "".join(file.read_text() for file in sorted(Path("examples").glob(f"*.{kind}")))
    commands = re.findall(r"^#.*? ((?:kernelc run|python3) .*)", text, re.MULTILINE)
    assert len(commands) >= 3
    for command in dict.fromkeys(commands):
        run_line(f"cd {folder}; {command}")
