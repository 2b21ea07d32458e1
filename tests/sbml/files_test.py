"""How SBML files are read, refused and passed on."""

import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kernelc
from tests.sbml.sbml_text import (
    algebraic,
    always,
    compartment,
    defined,
    event,
    function,
    initially,
    maths,
    model,
    parameter,
    rate,
    reaction,
    save,
    species,
    tag,
)

ENZYME = Path(__file__).parents[2] / "examples/enzyme.xml"
CELL = [compartment("cell", 1), species("A", "cell", amount=1)]


def command(*arguments, status=0):
    done = subprocess.run([os.environ["KERNELC"], *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def test_the_file_its_source_a_pickle_and_a_module_give_the_same_bits():
    options = ["--times", "0:60:7", "--keep", "S.amount,P", "--sweep", "kcat=0.5,1"]
    assert command("import", ENZYME, "-o", "enzyme.dsl") == ""
    assert Path("enzyme.dsl").read_text() == command("import", ENZYME) == kernelc.import_sbml(ENZYME)
    command("build", "--times", ENZYME, "--keep", "S.amount,P", "-o", "built")
    Path("ENZYME.SBML").write_bytes(ENZYME.read_bytes())
    for i, file in enumerate(["ENZYME.SBML", "enzyme.dsl", "built/enzyme.so"]):
        command("run", file, *options, "--out", f"{i}.csv")
        assert Path(f"{i}.csv").read_text() == Path("0.csv").read_text()

    stored = pickle.dumps(kernelc.load("ENZYME.SBML"))
    Path("ENZYME.SBML").unlink()
    out = pickle.loads(stored).run(times=[29, 30], keep=["S", "ES", "P"])
    np.testing.assert_allclose(out["S"] + out["ES"] + out["P"], [[10, 15]])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        lambda text: text.partition("\n")[2].encode(),
        lambda text: text.replace('id="kon"', 'id="kon" units="1/s"').encode(),
    ],
)
def test_the_way_that_a_file_is_saved_changes_nothing(saved):
    text = ENZYME.read_text().replace("substrate", "substrat à µM")
    Path("clean.xml").write_text(text)
    Path("saved.xml").write_bytes(saved(text))
    assert kernelc.import_sbml("saved.xml") == kernelc.import_sbml("clean.xml")


@pytest.mark.parametrize(
    ("elements", "message"),
    [
        ([*CELL, reaction("J", {"A": 1}, {}, None)], r":\d+: <reaction> `J` has no kinetic law"),
        ([*CELL, reaction("J", {"B": 1}, {}, "1")], r":\d+: .*'B'"),
        ([*CELL, reaction("J", {"A": 1}, {}, "k")], r":\d+: .*'k'"),
        ([*CELL, reaction("J", {"A": 1}, {}, "1"), rate("A", "1")], r":\d+: .*both reactions and rules"),
        ([*CELL, tag("constraint", maths("A == 1"))], r":\d+: <constraint> tests for equality"),
        ([*CELL, parameter("A", 1)], r":\d+: .*unique"),
        ([parameter("k", 1), always("k", "2")], r":\d+: .*constant"),
        ([defined("a", "b"), defined("b", "a")], r":\d+: .*circular"),
        ([defined("a", "sin(1, 2)")], r":\d+: .*arguments"),
        ([function("f", "lambda x: f_ID(x)"), defined("a", "f_ID(1)")], r":\d+: "),
        ([parameter("k", 1), algebraic("k - 1")], r":\d+: .*overdetermined"),
        (
            [parameter("a", 1, False), parameter("b", 1, False), algebraic("a - b")],
            "could determine `a` or `b`",
        ),
        (
            [parameter("z", 1, False), algebraic("z - 2"), parameter("k"), initially("k", "z")],
            "<parameter> `k` starts from the value of `z`",
        ),
    ],
)
def test_a_refusal_has_the_line_and_the_reason(elements, message):
    with pytest.raises(kernelc.Error, match=message):
        kernelc.load(save(model(*elements)))


@pytest.mark.parametrize(
    "number", ["<cn>1,5</cn>", '<cn type="integer">1e3</cn>', "<cn>1<sep/>3</cn>", "<cn/>"]
)
def test_a_number_that_would_be_cut_short_is_refused(number):
    Path("model.xml").write_text(ENZYME.read_text().replace("<cn>30</cn>", number))
    with pytest.raises(kernelc.Error, match=r"model\.xml:\d+: "):
        kernelc.check("model.xml")


def test_a_name_that_is_taken_gets_a_warning():
    path = save(model(*CELL, parameter("J_k", 1), reaction("J", {"A": 1}, {}, "k", local={"k": 2})))
    assert "`k` of `J` is called `J_k_`" in command("check", path)


def test_a_package_that_changes_the_meaning_is_refused():
    for package in ("qual", "distrib", "unheard"):
        needs = {f"xmlns__{package}": f"http://www.sbml.org/sbml/level3/version1/{package}/version1"}
        with pytest.raises(kernelc.Error, match=package):
            kernelc.check(save(model(*CELL), **needs, **{f"{package}__required": True}))


def test_a_missing_value_must_be_given_only_if_it_is_read():
    missing = [
        parameter("k"),
        parameter("spare"),
        parameter("edge", constant=False),
        event("time > 5", {"edge": "0"}),
    ]
    loaded = kernelc.load(save(model(*CELL, missing, reaction("J", {"A": 1}, {}, "k if time > edge else 0"))))
    with pytest.raises(kernelc.Error, match="`k`"):
        loaded.run({"t1": 1, "edge_initial": 0.5})
    with pytest.raises(kernelc.Error, match="`edge_initial`"):
        loaded.run({"t1": 1, "k": 0.25})
    assert loaded.run({"t1": 1, "k": 0.25, "edge_initial": 0.5})["A"] == pytest.approx(0.875)


def test_a_malformed_file_has_the_message_of_libsbml_and_leaves_no_source():
    Path("cut.xml").write_text(ENZYME.read_text().replace("</listOfSpecies>", ""))
    assert "cut.xml:" in command("import", "cut.xml", "-o", "cut.dsl", status=1)
    Path("typo.xml").write_text(ENZYME.read_text().replace('value="4"', 'value="4,5"'))
    assert "typo.xml:19: " in command("check", "typo.xml", status=1)
    Path("empty.xml").touch()
    assert "empty.xml" in command("check", "empty.xml", status=1)
    assert "cannot read `none.xml`" in command("run", "none.xml", status=1)
    assert not Path("cut.dsl").exists()


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY outer SYSTEM "file://{}">]',
        '[<!ENTITY % all SYSTEM "file://{}"> %all;]',
        'SYSTEM "file://{}"',
    ],
)
def test_no_external_entity_is_read(doctype, tmp_path):
    # Whoever opened this would wait until the command's time ran out.
    os.mkfifo("pipe")
    declaration, _, rest = (
        Path(save(model(tag("parameter", tag("notes", "&outer;"), id="k")))).read_text().partition("\n")
    )
    Path("model.xml").write_text(f"{declaration}<!DOCTYPE sbml {doctype.format(tmp_path / 'pipe')}>{rest}")
    done = subprocess.run(
        [os.environ["KERNELC"], "import", "model.xml"], capture_output=True, text=True, timeout=10
    )
    assert done.returncode == 1
    assert "model.xml:" in done.stderr
