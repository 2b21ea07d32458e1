"""The commands other than `run`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, Unpack

from kernelc import _native
from kernelc._command import Command, Subject, keep_setting
from kernelc._options import FilePath, LoadOptions, as_names


def _call(tool: Callable[[_native.Command], str], path: FilePath = "", **settings: object) -> str:
    command = Command(Subject(path))
    for key, value in settings.items():
        if key == "keep" and isinstance(value, list):
            command.settings.append(keep_setting(value))
        elif value is not None and key != "cache":
            for each in value if isinstance(value, list) else [value]:
                command.add(key.replace("_", "-"), each)
    return command.call(tool)


def check(path: FilePath, **options: Unpack[LoadOptions]) -> None:
    """Raises the errors of a file and gives its warnings, without compiling it."""
    _call(_native.Command.check, path, **options)


def emit(
    path: FilePath,
    stage: Literal["ir", "cpp", "asm", "cuda", "ptx"],
    *,
    after: str | None = None,
    device: Literal["cpu", "cuda"] | None = None,
    stiff: bool = False,
    within_sample: bool = False,
    wrt: str | Iterable[str] = (),
    arch: str | None = None,
    **options: Unpack[LoadOptions],
) -> str:
    """The code that a model compiles to, as `kernelc emit --as STAGE` prints it."""
    return _call(
        _native.Command.emit,
        path,
        **{"as": stage},
        after=after,
        device=device,
        stiff=stiff,
        within_sample=within_sample,
        wrt=",".join(as_names(wrt)) or None,
        arch=arch,
        **options,
    )


def import_sbml(path: FilePath, out: FilePath | None = None) -> str:
    """An SBML model as source, which goes to the file `out` if that is given."""
    return _call(_native.Command.import_sbml, path, out=out)


def build(
    path: FilePath,
    out: FilePath,
    *,
    cuda: str | Iterable[str] = (),
    times: bool = False,
    keep: str | Iterable[str] | None = None,
    sweep: str | Iterable[str] = (),
    sampling: str | Iterable[str] = (),
    sensitivity: bool = False,
    wrt: str | Iterable[str] = (),
    fit: str | Iterable[str] = (),
    match: Mapping[str, str] | None = None,
    shared: str | Iterable[str] = (),
    sd: str | Iterable[str] = (),
    starts: int | None = None,
    module_name: str | None = None,
    depfile: FilePath | None = None,
    as_source: FilePath | None = None,
    **options: Unpack[LoadOptions],
) -> None:
    """Compiles a module into the folder `out`, as `kernelc build` does."""
    _call(
        _native.Command.build,
        path,
        out=out,
        cuda=as_names(cuda),
        times=times or None,
        keep=None if keep is None else as_names(keep),
        sweep=as_names(sweep),
        sampling=as_names(sampling),
        sensitivity=sensitivity or None,
        wrt=as_names(wrt),
        fit=as_names(fit),
        match=[f"{output}={data}" for output, data in (match or {}).items()],
        shared=as_names(shared),
        sd=as_names(sd),
        starts=starts,
        module_name=module_name,
        depfile=depfile,
        as_source=as_source,
        **options,
    )


def info() -> str:
    """Describes this machine and this kernelc."""
    return _call(_native.Command.info)


def cache_info() -> str:
    """The cache's folder, size and limit."""
    return _call(_native.Command.cache_info)


def cache_clear() -> str:
    """Removes every compiled model, and says how many there were."""
    return _call(_native.Command.cache_clear)
