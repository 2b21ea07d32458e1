import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

STUDY = "decay.dsl --in k.csv --sweep t1=20:40:40 --set max_steps=288"
needs_mpi = pytest.mark.usefixtures("_mpi")


@pytest.fixture(autouse=True)
def _rates(kernelc):
    np.savetxt("k.csv", np.linspace(0.5, 2, 20_001), header="k", comments="")


@needs_mpi
def test_three_ranks_write_and_report_what_one_does(kernelc, files_in):
    one = kernelc.report(f"{STUDY} --out one/ --plot one/x.svg", ranks=1, status=3)
    three = kernelc.report(f"{STUDY} --out three/ --plot three/x.svg", ranks=3, status=3)
    assert files_in("one") == files_in("three")
    for key in ("samples", "stats", "status", "steps", "failures"):
        assert one[key] == three[key]
    shares = [rank["samples"] for rank in three["ranks"]]
    assert (len(shares), sum(shares)) == (3, one["samples"])
    assert min(shares) > 0


@needs_mpi
@pytest.mark.parametrize(("samples", "out"), [(0, "out.npz"), (1, "out.csv"), (5000, "out.npz")])
def test_a_single_file_is_the_same_too(kernelc, samples, out):
    kernelc.run(f"decay.dsl -n {samples} --out {out}")
    alone = Path(out).read_bytes()
    Path(out).unlink()
    kernelc.run(f"decay.dsl -n {samples} --out {out}", ranks=3)
    assert Path(out).read_bytes() == alone


@needs_mpi
def test_ranks_share_one_latin_hypercube(kernelc):
    Path("drawn.dsl").write_text("kernel drawn { param u = uniform(0, 1); output y = u }")
    kernelc.run("drawn.dsl -n 100000 --sampling lhs --out out.npz", ranks=2)
    assert (np.sort(np.floor(np.load("out.npz")["y"] * 100_000)) == np.arange(100_000)).all()


@needs_mpi
def test_ranks_that_were_ended_are_resumed_by_another_number(kernelc, files_in):
    kernelc.run(f"{STUDY} --out unbroken/", status=3)
    with kernelc.start(f"{STUDY} --out out/", ranks=3) as process:
        part = Path("out/x.npy.partial")
        while process.poll() is None and not (part.exists() and part.stat().st_size > 100_000):
            time.sleep(0.002)
        process.terminate()
        process.communicate()
    kernelc.run(f"{STUDY} --out out/ --resume", ranks=2, status=3)
    assert files_in("out") == files_in("unbroken")


@needs_mpi
def test_a_summary_and_an_error_are_each_printed_once(kernelc):
    assert kernelc.run("decay.dsl -n 1000", ranks=3).stdout.count("1,000 samples, all ok") == 1
    assert kernelc.refusal("decay.dsl --set kk=1", ranks=3).count("did you mean") == 1


@needs_mpi
def test_a_rank_that_sees_other_inputs_stops_the_run(kernelc):
    second = [":", "-n", "1", kernelc.path, "run", "decay.dsl", "--set", "k=2"]
    message = kernelc.refusal(["decay.dsl", "--set", "k=1", *second], ranks=1)
    assert "rank 1: its run is not that of rank 0: the input `k` has changed" in message


@needs_mpi
@pytest.mark.usefixtures("_stand_in")
def test_ranks_take_the_gpus_in_turn(kernelc, files_in, monkeypatch):
    monkeypatch.setenv("KERNELC_STAND_IN_DEVICES", "2")
    command = "sum.dsl -n 60000 --device cuda --out"
    kernelc.run(f"{command} one/")
    assert [rank["gpu"] for rank in kernelc.report(f"{command} three/", ranks=3)["ranks"]] == [0, 1, 0]
    assert files_in("one") == files_in("three")


# As under prterun: there is no size, or only that of the Slurm step that started its daemons.
LIKE_PRTERUN = ["env", "-u", "OMPI_COMM_WORLD_SIZE", "PRTE_LAUNCHED=1", "SLURM_STEP_NUM_TASKS=1"]


@needs_mpi
@pytest.mark.parametrize("ranks", [1, 3])
def test_the_size_comes_from_mpi_where_the_launcher_gives_none(kernelc, ranks):
    report = kernelc.report("decay.dsl -n 100000", ranks=ranks, wrapper=LIKE_PRTERUN)
    assert report["samples"] == 100_000
    assert len(report.get("ranks", [report])) == ranks


@needs_mpi
def test_a_launcher_that_this_mpi_does_not_know_is_refused(kernelc, monkeypatch):
    for name, value in {"PMI_PORT": "localhost:0", "PMI_ID": "0", "MPI_LOCALNRANKS": "2"}.items():
        monkeypatch.setenv(name, value)
    assert "built for another MPI" in kernelc.refusal("decay.dsl --out out/")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "variables",
    [
        "OMPI_COMM_WORLD_SIZE=4",
        "PMI_SIZE=4",
        "PMIX_RANK=0 SLURM_STEP_NUM_TASKS=4",
        "PMIX_RANK=0",
        "PMIX_RANK=0 PRTE_LAUNCHED=1 SLURM_STEP_NUM_TASKS=1",
        "PMI_PORT=localhost:0 PMI_ID=0 PMI_SIZE=1",
    ],
)
def test_without_the_component_several_processes_are_refused(kernelc, monkeypatch, variables):
    kernelc.run("decay.dsl")
    kernelc.path = Path(shutil.copy(kernelc.path, ".")).resolve()
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    assert "has no MPI component" in kernelc.refusal("decay.dsl --out out/")
    assert not Path("out").exists()
    monkeypatch.setenv("KERNELC_MPI", "0")
    assert kernelc.report("decay.dsl")["samples"] == 1


CPUS = sorted(os.sched_getaffinity(0))
ON_ONE_CPU = ["taskset", "--cpu-list", str(CPUS[0])]
BOUND = "the launcher has bound the run to 1 of this machine's"


@needs_mpi
@pytest.mark.skipif(len(CPUS) < 2, reason="there is no second CPU to leave idle")
@pytest.mark.parametrize("ranks", [1, 2])
def test_ranks_that_are_bound_to_few_cpus_say_so_once(kernelc, ranks):
    assert kernelc.run("decay.dsl", ranks=ranks, wrapper=ON_ONE_CPU).stderr.count(BOUND) == 1
    assert kernelc.run("decay.dsl", ranks=ranks).stderr == ""


@needs_mpi
def test_a_binding_that_costs_nothing_or_is_no_launchers_is_passed_over(kernelc):
    assert kernelc.run("decay.dsl --threads 1", ranks=1, wrapper=ON_ONE_CPU).stderr == ""
    assert kernelc.run("decay.dsl", wrapper=ON_ONE_CPU).stderr == ""
