import os
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Unpack

import numpy as np

from kernelc import _native
from kernelc._command import Subject, with_rows_end_to_end
from kernelc._errors import Error, warn
from kernelc._frames import index_of_samples
from kernelc._options import (
    FilePath,
    FitOptions,
    Inputs,
    LoadOptions,
    RunOptions,
    StudyOptions,
    as_names,
    cache_folder,
    is_path,
    refuse_unknown,
)
from kernelc._origin import RequestOrigin
from kernelc._progress import ProgressLine
from kernelc._report import Report, warn_of_trouble
from kernelc._request import Request, make_request
from kernelc._results import Results
from kernelc._sensitivity import Sensitivity, SensitivityOptions, find_sensitivity
from kernelc._snapshot import Snapshot
from kernelc._study import option_of_a_study, run_study, suits_a_study
from kernelc._variable import Variable
from kernelc._vjp import vjp


def _arrays_of(request: Request, run: _native.Results) -> dict[str, Any]:
    arrays = request.outputs | run.arrays(request.outputs)
    return arrays if request.times is None else arrays | {"t": request.times.copy()}


class PreparedRun:
    """A run that is checked and has its memory, for one thread at a time. See `Model.prepare`."""

    def __init__(self, request: Request, inputs: Inputs) -> None:
        self._native = request.model.prepare(request.native)
        self._request = request
        self._native_results = self._native.results()
        self._arrays = _arrays_of(request, self._native_results)
        self._origin = RequestOrigin(request, self._native_results)
        index = index_of_samples(inputs, request.options, self._native_results.report()["samples"])
        self._results = Results(self._arrays, self._native_results, self._origin, index)

    def run(self) -> Results:
        """Gives the same arrays each time, overwritten."""
        for array in self._request.followed:
            array.refresh()
        self._origin.reviewed = None
        if self._native.run():
            warn_of_trouble(self._native_results)
        # The caller may have replaced some.
        self._results.update(self._arrays)
        return self._results


def _checked(options: Mapping[str, Any], known: Mapping[str, Any]) -> Mapping[str, Any]:
    refuse_unknown(options, known, ". Inputs go in a dict")
    return options if options.get("keep") is None else {**options, "keep": as_names(options["keep"])}


def _variables(listed: list["_native.Variable"]) -> Mapping[str, Variable]:
    return MappingProxyType(
        {
            name: Variable(
                name,
                alias,
                np.dtype(dtype),
                tuple(n if n >= 0 else None for n in shape),
                is_array,
                is_required,
                length,
            )
            for name, alias, dtype, shape, is_array, is_required, length in listed
        }
    )


class Model:
    """A model or kernel that is ready to run, from any number of threads. `load` and `compile` make one."""

    def __init__(self, native: _native.Model, options: LoadOptions) -> None:
        self._native = native
        self._options = options
        self.name = native.name
        self.precision = native.precision
        self.inputs = _variables(native.inputs())
        self.results = _variables(native.results())
        """All that a run can keep."""
        self._subject = Subject(model=native, inputs=self.inputs, results=self.results)

    def run(self, inputs: Inputs = None, **options: Unpack[RunOptions]) -> Results:
        """Runs every sample, and gives the results as NumPy arrays.

        An input of its declared shape is shared by the samples, and one with a leading axis has a value for
        each. In a DataFrame or a file a row is a sample, and columns are named as `k` or `r[0]`.

        set: more inputs by name, which beat those of a table.
        by: a table's column; the rows with one value in it are a sample. A param whose length differs by
            sample takes those rows, or a list with an array for each sample.
        column, levels: for an input, the heading of its column; the words that stand for 0, 1, ...
        sweep: for an input, the values to try. Several make a grid, with the first outermost.
        n: the number of samples; by default as many as the arrays have, or 1.
        repeat: that many samples of each row of the inputs, with their own draws.
        seed, first: row i draws as sample `first + i` of that seed.
        sampling: "sobol" or "lhs" spreads the draws of defaults and initial values evenly.
        times: saves the states at these times, with the shape (samples, times, ...).
        keep: the results wanted, beside `status`. It may name params, `let`s, elements and a table's columns.
        out: a .csv, a .npz or a folder to write, which `resume=True` goes on with. Or arrays to write results
            into, by name; then only these, `keep` and `status` are given.
        plot, graph, trace: as the command's options. The results have `plot` and `trace` too.
        threads, device, mode, gpu_memory: where and how to run.
        stream: the handle of the CUDA stream that arrays on the GPU are ready on. By default the run waits
            for all the work that the GPU has been given.
        progress: False hides the line that a long run shows. A function is called now and then with the
            samples finished and their total, and what it raises ends the run.
        """
        wanted = _checked(options, RunOptions.__annotations__)
        inputs, wanted = with_rows_end_to_end(self._subject, inputs, wanted)
        if suits_a_study(self._subject, inputs, wanted):
            return run_study(self._subject, inputs, wanted, holds_all=not is_path(wanted.get("out")))
        return self._run_in_place(inputs, wanted)

    def _run_in_place(self, inputs: Inputs, options: Mapping[str, Any]) -> Results:
        with ProgressLine(options.get("progress")) as progress:
            request = make_request(self._subject, inputs, options, progress)
            run = request.model.run(request.native)
        report = Report(**run.report())
        origin = RequestOrigin(request, run, Snapshot(request.inputs, report.seconds, report.failed > 0))
        if options.get("fit") is not None and "invalid" in report.status and request.is_on_host():
            origin.outcome()  # It refuses a start that is outside its bounds.
        warn_of_trouble(run)
        return Results(
            _arrays_of(request, run), run, origin, index_of_samples(inputs, options, report.samples)
        )

    def prepare(self, inputs: Inputs = None, **options: Unpack[RunOptions]) -> PreparedRun:
        """For many runs at little cost each. Takes what `run` does, but no sweep, repeat or file to write.

        Each run reads the values that the given arrays have then. Numbers, lists, times and pandas objects
        are read once.

        fixed_tables: a promise that no array changes which `interp`, `pchip`, `digitize` or `spline` reads,
            so the runs need not look.
        """
        wanted = _checked(options, RunOptions.__annotations__)
        if (option := option_of_a_study(wanted)) is not None:
            raise Error(
                f"a prepared run works on arrays in memory, so it does not take this `{option}`; call `run`"
            )
        progress = ProgressLine(wanted.get("progress") or False)
        inputs, wanted = with_rows_end_to_end(self._subject, inputs, wanted)
        return PreparedRun(make_request(self._subject, inputs, wanted, progress, is_prepared=True), inputs)

    def vjp(
        self,
        inputs: Inputs,
        cotangents: Mapping[str, Any],
        wrt: str | Iterable[str],
        **options: Unpack[RunOptions],
    ) -> dict[str, Any]:
        """The gradients of `sum(cotangents[name] * out[name])`, over the named results, by reverse mode.

        cotangents: for a result, an array of its shape, or a number.
        wrt: the inputs to give gradients by. Each has the shape that its input was given in, so that by an
            `array`, a shared input or a default is summed over the samples.
        keep: results with a cotangent to give too, as `result.NAME`, which spares a run; or `status`.
        out: arrays to write the gradients into, by the names of their inputs.
        The other options are those of `run`.
        """
        return vjp(self._subject, inputs, cotangents, wrt, _checked(options, RunOptions.__annotations__))

    def fit(self, inputs: Inputs = None, **options: Unpack[FitOptions]) -> Results:
        """Gives each sample its own least-squares fit, from the values that its inputs or defaults give.

        The results are those of a run at the optimum, with each fitted `NAME` and `NAME.se`, and `fit.cost`,
        `fit.iterations` and `fit.converged`.

        fit: the params and initial values to change; or a dict with each one's (lower, upper), or None.
        match: for an output, the name of the input or output that it should equal. NaN there is missing.
        shared: those of the fitted names that have one value for all the samples.
        sd: the input or output that divides each difference, or one for each match.
        starts: takes the best of so many fits. The others start from draws.
        The other options are those of `run`.
        """
        wanted = _checked(options, FitOptions.__annotations__)
        if wanted.get("fit") is None or wanted.get("match") is None:
            raise TypeError('`fit` needs the names to change, as in fit=["k"], and match={"y": "seen"}')
        inputs, wanted = with_rows_end_to_end(self._subject, inputs, wanted)
        if wanted.get("shared") or suits_a_study(self._subject, inputs, wanted):
            return run_study(self._subject, inputs, wanted, holds_all=not is_path(wanted.get("out")))
        return self._run_in_place(inputs, wanted)

    def sensitivity(self, inputs: Inputs = None, **options: Unpack[SensitivityOptions]) -> Sensitivity:
        """Sobol's indices by each drawn input, with their confidence intervals. Given inputs are held fixed.

        of: the results, elements or `let`s to explain; by default the states and outputs.
        n: with k drawn inputs, n * (2k + 2) samples are run. By default 4096.
        sampling: by default "sobol".
        plot: a .svg file to draw the indices in.

        The other options are those of `run`.
        """
        return find_sensitivity(self._subject, inputs, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self._native.save(), self._options)

    def __repr__(self) -> str:
        return f"<kernelc.Model {self.name} ({self.precision}): {', '.join(self.inputs)}>"


def _native_options(options: LoadOptions) -> _native.Options:
    refuse_unknown(options, LoadOptions.__annotations__)
    precision = options.get("precision")
    if precision not in (None, "f64", "f32"):
        raise Error(f"`precision` must be f64 or f32, not {precision!r}")
    folder = cache_folder(options.get("cache", True))
    return _native.Options(options.get("name") or "", precision or "", options.get("isa") or "", folder)


def _with_warnings(native: _native.Model, options: LoadOptions) -> Model:
    if native.warnings:
        warn(native.warnings.rstrip())
    return Model(native, options)


def load(path: FilePath, **options: Unpack[LoadOptions]) -> Model:
    """From a .dsl file, through the cache, or from a module that `kernelc build` made.

    name: which model or kernel, where the file has several.
    precision: the width of a real; by default f64, or a module's own.
    isa: by default $KERNELC_ISA, or the widest here.
    cache: a folder in place of the usual one, or False for none.
    """
    return _with_warnings(_native.load(path, _native_options(options)), options)


def compile(text: str, **options: Unpack[LoadOptions]) -> Model:
    """As `load`, but from source. Its imports start from the current folder."""
    if not isinstance(text, str) or (text.endswith(".dsl") and os.path.isfile(text)):
        raise TypeError("`compile` takes the text of a model; for a file, call `load`")
    return _with_warnings(_native.compile(text, _native_options(options)), options)


def study(subject: FilePath | Model, inputs: Inputs = None, **options: Unpack[StudyOptions]) -> Results:
    """Runs a study file, a model's file or a model as the command does, in memory that does not grow.

    It takes the options of `load` and `Model.run`, which overrule those of a study file. The results have
    their arrays if those take up to 64 MiB, or are written to a folder or a .npz. They always have their
    `stats` and their `plot`.

    mpi: shares the study among the processes of `mpirun`. Only rank 0 gets the results.
    """
    wanted = _checked(options, StudyOptions.__annotations__)
    about = (
        subject._subject if isinstance(subject, Model) else Subject(subject, cache=wanted.get("cache", True))
    )
    return run_study(about, *with_rows_end_to_end(about, inputs, wanted), holds_all=False)


def restore(saved: bytes, options: LoadOptions | None = None) -> Model:
    """Stored pickles call this by its module and name, so both must stay."""
    return Model(_native.restore(saved, _native_options(options or {})), options or {})
