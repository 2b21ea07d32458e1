"""Where results came from, which is what plots and replays need beside the arrays."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc import _native
from kernelc._errors import Error
from kernelc._progress import ProgressLine
from kernelc._request import Request
from kernelc._snapshot import Snapshot


class Origin(ABC):
    progress: ProgressLine

    @abstractmethod
    def outcome(self) -> _native.Outcome: ...

    @abstractmethod
    def times_of(self, names: Iterable[str]) -> dict[str, str]:
        """For each result that is saved at several times, the name of those."""

    @abstractmethod
    def length_of(self) -> dict[str, str]:
        """For each result whose first extent is a sample's own, the name of that."""

    def lengths_of_flat_results(self) -> dict[str, NDArray[Any]]:
        """By the name of the size, where results have the rows of all samples end to end."""
        return {}

    def outcome_to_replay(self) -> _native.Outcome:
        return self.outcome()


class StudyOrigin(Origin):
    def __init__(self, outcome: _native.Outcome, progress: ProgressLine) -> None:
        self._outcome = outcome
        self.progress = progress

    def outcome(self) -> _native.Outcome:
        return self._outcome

    def times_of(self, names: Iterable[str]) -> dict[str, str]:
        return {name: times for name, _, times, _ in self._outcome.results() if times is not None}

    def length_of(self) -> dict[str, str]:
        return {name: length for name, *_, length in self._outcome.results() if length is not None}


class RequestOrigin(Origin):
    """Nothing is worked out until it is asked for."""

    def __init__(self, request: Request, run: _native.Results, snapshot: Snapshot | None = None) -> None:
        """With no snapshot, the inputs are read as they are when they are needed."""
        self._snapshot = snapshot
        self._request = request
        self._run = run
        self.reviewed: _native.Outcome | None = None
        self.progress = request.progress

    def outcome(self) -> _native.Outcome:
        if self.reviewed is None:
            inputs = self._snapshot.inputs() if self._snapshot else self._request.inputs
            self.reviewed = self._request.review(self._run, inputs)
        return self.reviewed

    def outcome_to_replay(self) -> _native.Outcome:
        if self._request.overwrites_inputs():
            raise Error("this run wrote its results over its inputs, so no sample can be replayed")
        return self.outcome()

    def lengths_of_flat_results(self) -> dict[str, NDArray[Any]]:
        given = self._request.inputs
        samples = self._run.report()["samples"]
        sizes = given.keys() & self.length_of().values()
        return {size: np.broadcast_to(given[size], samples).astype(np.int64) for size in sizes}

    def length_of(self) -> dict[str, str]:
        return {name: length for name, *_, length in self._request.model.results() if length}

    def times_of(self, names: Iterable[str]) -> dict[str, str]:
        shapes = {name: shape for name, _, _, shape, *_ in self._request.model.results()}
        own = {name: f"{name}.times" for name in names if f"{name}.times" in shapes}
        if self._request.times is None:
            return own
        # Of the others, only the times themselves have a length that the data decide.
        saved = (
            name
            for name in names
            if name not in self.length_of()
            and shapes.get(name, [])[:1] == [-1]
            and not name.endswith(".times")
        )
        return dict.fromkeys(saved, "t") | own
