"""The options that functions of the package take."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Protocol, SupportsIndex, TypedDict

FilePath = str | os.PathLike[str]
Progress = Callable[[int, int], object]
Sampling = Literal["random", "sobol", "lhs"]
_SCIPYS = {"t_eval": "times", "dense_output": "times", "args": "set"}


class Frame(Protocol):
    """A table with a row for each sample, such as a pandas DataFrame."""

    @property
    def columns(self) -> Any: ...


Inputs = Mapping[str, Any] | Frame | FilePath | list[FilePath] | None


class LoadOptions(TypedDict, total=False):
    name: str | None
    precision: Literal["f64", "f32"] | None
    isa: Literal["avx512", "avx2", "sse2", "neon"] | None
    cache: bool | FilePath


class RunOptions(TypedDict, total=False):
    set: Mapping[str, Any] | None
    by: str | None
    column: Mapping[str, str] | None
    levels: Mapping[str, Iterable[str]] | None
    sweep: Mapping[str, Any] | None
    n: SupportsIndex | float | None
    repeat: SupportsIndex | None
    seed: SupportsIndex
    sampling: Sampling | None
    first: SupportsIndex
    times: Any
    keep: str | Iterable[str] | None
    out: Mapping[str, Any] | FilePath | None
    resume: bool
    plot: FilePath | None
    graph: str | Iterable[str] | None
    trace: FilePath | None
    threads: SupportsIndex | None
    device: Literal["auto", "cpu", "cuda"]
    mode: Literal["auto", "graph", "compacted", "reordered", "persistent"]
    progress: Progress | bool | None
    stream: int | None
    gpu_memory: int | None
    fixed_tables: bool


class WrapOptions(TypedDict, total=False):
    set: Mapping[str, Any] | None
    times: Any
    n: SupportsIndex | float | None
    seed: SupportsIndex
    sampling: Sampling | None
    first: SupportsIndex
    threads: SupportsIndex | None
    device: Literal["auto", "cpu", "cuda"]
    mode: Literal["auto", "graph", "compacted", "reordered", "persistent"]
    gpu_memory: int | None


class FitOptions(RunOptions, total=False):
    fit: str | Iterable[str] | Mapping[str, Any] | None
    match: Mapping[str, str] | None
    shared: str | Iterable[str] | None
    sd: str | Iterable[str] | None
    starts: SupportsIndex | None


class StudyOptions(FitOptions, LoadOptions, total=False):
    mpi: bool


def refuse_unknown(options: Mapping[str, Any], known: Mapping[str, Any], advice: str = "") -> None:
    for name in options.keys() - known.keys():
        if _SCIPYS.get(name, "") in known:
            raise TypeError(f"there is no option `{name}`; did you mean `{_SCIPYS[name]}`?")
        raise TypeError(f"there is no option `{name}`; there are {', '.join(known)}{advice}")


def cache_folder(cache: bool | FilePath) -> FilePath | None:
    """As the library takes it: None for the usual one, and empty for none."""
    return (None if cache else "") if isinstance(cache, int) else cache


def as_names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)
