import io
import json
import operator
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from kernelc import _native
from kernelc._command import RunArrays, keep_setting, text_setting
from kernelc._errors import Error, warn
from kernelc._options import FilePath, as_names
from kernelc._origin import Origin, StudyOrigin

# Stored pickles look for these two here.
from kernelc._report import Report, Status
from kernelc._rows import padded
from kernelc._to_frame import entry_columns, long_columns, wide_columns


class Plot(str):
    """The text of an SVG picture, which shows itself in a notebook."""

    __slots__ = ()

    def save(self, path: FilePath) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise Error(f"a plot is an SVG picture, so the name `{path}` must end in .svg")
        Path(path).write_text(self, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<kernelc.Plot: a notebook shows it, and .save('plot.svg') writes it>"


def _without_repeated_names(frame: Any) -> Any:
    """A name that is both a level of the index and a column would be ambiguous."""
    return frame.rename_axis([None if name in frame else name for name in frame.index.names])


class Results(RunArrays, dict[str, NDArray[Any]]):
    """Each result by its name, with the sample axis first. The arrays of `out` are themselves here."""

    def __init__(
        self,
        arrays: Mapping[str, Any],
        source: _native.Results | Report,
        origin: Origin | Mapping[str, str] | None = None,
        index: Any = None,
        statistics: str | None = None,
        length_of: Mapping[str, str] | None = None,
    ) -> None:
        """A pickle has the names of times and lengths for its origin, and statistics if it has no arrays."""
        super().__init__(arrays)
        self._source = source
        self._origin = origin
        self._index = index
        self._statistics = statistics
        self._pickled_length_of = length_of or {}

    @property
    def report(self) -> Report:
        return self._source if isinstance(self._source, Report) else Report(**self._source.report())

    @property
    def stats(self) -> dict[str, dict[str, Any]]:
        """As in `--json`: `stats["x"]["mean"]`. Failed samples and NaN are left out."""
        if (statistics := self._statistics_of_a_study()) is not None:
            return dict(json.loads(statistics))
        arrays = self._by_sample().items()
        numbers = [(name, np.ascontiguousarray(rows)) for name, rows in arrays if rows.dtype.kind != "U"]
        return dict(json.loads(_native.statistics(numbers)))

    @property
    def row_stats(self) -> dict[str, Any]:
        """With `repeat`, the statistics of each row of the inputs."""
        report = json.loads(self.to_json())
        if "row_stats" not in report:
            raise Error("there are statistics for each row only in a run with `repeat=`")
        return dict(report["row_stats"])

    def summary(self) -> str:
        """What the command prints."""
        return self._ask(_native.Outcome.text_report)

    def to_json(self) -> str:
        """What the command prints with `--json`."""
        return self._ask(_native.Outcome.json_report)

    def plot(self, *names: str | Iterable[str], graph: str | Iterable[str] = ()) -> Plot:
        """What `--plot` draws: by default the main results, or else those named.

        graph: "Y:X" draws one result against another, as points.
        """
        chosen = [name for some in names for name in as_names(some)]
        if any(name.lower().endswith(".svg") for name in chosen):
            raise Error("`plot` takes the names of results; to write a file, call `.plot().save(path)`")
        settings = [text_setting("graph", each) for each in as_names(graph)]
        if chosen:
            settings.append(keep_setting(chosen))
        return Plot(self._ask(lambda outcome: outcome.plot(settings)))

    def explain(self, row: SupportsIndex | None = None) -> str:
        """Why the sample in that row failed, with the line and the values. By default the first that did."""
        if row is None and self.report.failed == 0:
            return "no sample failed"
        row = self._first_failure() if row is None else row
        return self._known_origin().outcome_to_replay().explain(self._row(row))

    def trace(self, row: SupportsIndex = 0) -> Any:
        """A pandas DataFrame of every attempted step and every event of the sample in that row."""
        import pandas as pd

        text = self._known_origin().outcome_to_replay().trace(self._row(row))
        frame, cells = (pd.read_csv(io.StringIO(text), dtype=dtype) for dtype in (None, object))
        # Not every release of pandas reads a real to its last bit.
        reals = frame.select_dtypes(float).columns
        frame[reals] = cells[reals].astype(float)
        return frame

    def to_frame(self, long: bool = False) -> Any:
        """A DataFrame with a row for each sample or, if `long`, for each saved time or row of its data.

        It has the index of the DataFrame that gave the inputs; if `long`, only a named one.
        """
        import pandas as pd

        arrays = self._by_sample()
        times_of = self._times_of()
        if "t" in self and "t" not in arrays:
            shared_times = np.broadcast_to(self["t"], (len(self["status"]), len(self["t"])))
            known = arrays | {"t": shared_times}
        else:
            known = arrays
        if not long:
            return _without_repeated_names(pd.DataFrame(wide_columns(known), index=self._index))
        if length_of := self._length_of():
            frame, samples = entry_columns(known, length_of)
            return self._indexed(pd.DataFrame(frame), samples)
        times = {
            name: known[own] if own in known else self._fetch_times(name) for name, own in times_of.items()
        }
        others = {name: rows for name, rows in arrays.items() if name not in times_of.values()}
        frame = pd.DataFrame(long_columns(others, times))
        count = len(arrays["status"])
        return self._indexed(frame, np.arange(count).repeat(len(frame) // max(count, 1)))

    def __missing__(self, name: str) -> NDArray[Any]:
        if not isinstance(self._origin, StudyOrigin) or all(
            name != own for own, *_ in self._origin.outcome().results()
        ):
            raise KeyError(name)
        raise KeyError(f"`{name}` was not held, since the results are large; give the study `out='FOLDER/'`")

    def __reduce__(self) -> tuple[Any, ...]:
        statistics = self._statistics if "status" in self else self._statistics_of_a_study()
        return Results, (
            dict(self),
            self.report,
            self._times_of(),
            self._index,
            statistics,
            self._length_of(),
        )

    def __repr__(self) -> str:
        if "status" in self:
            return super().__repr__()
        return (
            f"<kernelc.Results of {self.report.samples:,} samples, whose arrays were not held; see `stats`>"
        )

    def _indexed(self, frame: Any, samples: NDArray[Any]) -> Any:
        if self._index is not None and any(name is not None for name in self._index.names):
            frame.index = self._index[samples]
        return _without_repeated_names(frame)

    def _length_of(self) -> dict[str, str]:
        found = self._origin.length_of() if isinstance(self._origin, Origin) else self._pickled_length_of
        return {name: length for name, length in found.items() if name in self}

    def _statistics_of_a_study(self) -> str | None:
        if self._statistics is None and isinstance(self._origin, StudyOrigin):
            self._statistics = self._ask(_native.Outcome.statistics)
        return self._statistics

    def _first_failure(self) -> int:
        if "status" in self:
            return int(np.argmax(np.asarray(self["status"]) >= Status.max_steps))
        report = json.loads(self.to_json())
        return int(min(failure["sample"] for failure in report["failures"]) - report["first"])

    def _known_origin(self) -> Origin:
        if not isinstance(self._origin, Origin):
            raise Error(
                "results that were pickled or copied have only their arrays, `report`, `stats` and `to_frame`"
            )
        return self._origin

    def _ask(self, question: Callable[[_native.Outcome], str]) -> str:
        origin = self._known_origin()
        with origin.progress:
            answer = question(origin.outcome())
        for notice in origin.outcome().notices():
            warn(notice)
        return answer

    def _row(self, row: SupportsIndex) -> int:
        index = operator.index(row)
        return index + self.report.samples if -self.report.samples <= index < 0 else index

    def _times_of(self) -> dict[str, str]:
        found = self._origin.times_of(self) if isinstance(self._origin, Origin) else self._origin or {}
        return {name: times for name, times in found.items() if name in self}

    def _by_sample(self) -> dict[str, NDArray[Any]]:
        """With `times`, `t` is the one result that has no sample axis."""
        self["status"]  # It says why, if they are not held.
        arrays = {name: np.asarray(rows) for name, rows in self.items() if name != "t" or "t.end" not in self}
        lengths = self._origin.lengths_of_flat_results() if isinstance(self._origin, Origin) else {}
        flat = {name: size for name, size in self._length_of().items() if size in lengths}
        return (
            arrays
            | {size: lengths[size] for size in flat.values()}
            | {name: padded(arrays[name], lengths[size]) for name, size in flat.items()}
        )

    def _fetch_times(self, output: str) -> NDArray[Any]:
        if not isinstance(self._origin, Origin):
            raise Error(f"pickled results lack the times of `{output}`; name `{output}.times` in `keep`")
        return self._origin.outcome_to_replay().times(output).arrays({})[f"{output}.times"]
