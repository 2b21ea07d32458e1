"""A model with a delay, beside JiTCDDE."""

from bench.card.arm_process import Arm
from bench.card.entries import kernelc_arms
from bench.card.problems.delays import MACKEY_GLASS
from bench.card.sections.equal_error import compare, gathered
from bench.card.settings import Record, Settings

PEER_SAMPLES = 4096


def measure(settings: Settings) -> Record:
    ours = kernelc_arms("mackey_glass", MACKEY_GLASS.shapes)
    peer = Arm("JiTCDDE", "mackey_glass_jitcdde", ["JiTCDDE"])
    # The peer's tolerance is its step, so the search starts at 1.
    model = compare(settings, MACKEY_GLASS, ours, [peer], PEER_SAMPLES, from_exponent=0)
    return gathered({"mackey_glass": model})
