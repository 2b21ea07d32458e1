"""Models with algebraic constraints, beside SUNDIALS' IDA."""

from bench.card.arm_process import Arm
from bench.card.entries import kernelc_arms
from bench.card.peers import sundials_folder
from bench.card.problems.constraints import CONSTRAINTS
from bench.card.sections.equal_error import compare, gathered
from bench.card.settings import ROOT, Record, Settings

FOLDERS = {"robertson_dae": "bench/card", "amplifier": "examples"}
PEER_SAMPLES = 2048


def ida_arm(name: str) -> Arm:
    flags = ["-lsundials_ida"]
    if folder := sundials_folder():
        flags += [f"-I{folder}/include", f"-L{folder}/lib", f"-Wl,-rpath,{folder}/lib"]
    options = {"source": f"{name}_ida.cpp", "shapes": CONSTRAINTS[name].shapes, "flags": flags}
    return Arm("IDA", "native", ["g++", "SUNDIALS"], options)


def measure_model(settings: Settings, name: str) -> Record:
    ours = kernelc_arms(str(ROOT / FOLDERS[name] / name), CONSTRAINTS[name].shapes)
    return compare(settings, CONSTRAINTS[name], ours, [ida_arm(name)], PEER_SAMPLES)


def measure(settings: Settings) -> Record:
    return gathered({name: measure_model(settings, name) for name in CONSTRAINTS if settings.selects(name)})
