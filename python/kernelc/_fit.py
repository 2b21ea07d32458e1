"""Turns the arguments of a fit into the settings of a command."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kernelc._command import Command, by_name
from kernelc._options import as_names


def is_result_of_fit(name: str, options: Mapping[str, Any]) -> bool:
    return options.get("fit") is not None and (name.startswith("fit.") or name.endswith(".se"))


def _add_bounded(command: Command, name: str, bounds: Any) -> None:
    if isinstance(bounds, str) or not hasattr(bounds, "__len__") or len(bounds) != 2:
        raise TypeError(
            f"the bounds of `{name}` must be a pair such as (0, None), or None, not {bounds!r}; "
            "a start goes among the inputs"
        )
    if all(np.ndim(bound) == 0 for bound in bounds):
        command.add(
            "fit", f"{name}=" + ":".join("" if bound is None else repr(float(bound)) for bound in bounds)
        )
        return
    command.add("fit", name)
    for side, bound in zip(("lower", "upper"), bounds, strict=True):
        if bound is not None:
            command.add_values("set", f"{name}.{side}", bound)


def _names(option: str, given: Any) -> list[str]:
    if given is None:
        return []
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"`{option}` takes names from the model; values go among the inputs")
    return names


def _deviations(options: Mapping[str, Any]) -> Any:
    given, outputs = options.get("sd"), by_name(options, "match")
    if not isinstance(given, Mapping):
        return given
    if given.keys() != outputs.keys():
        raise TypeError(f"a dict for `sd` needs the keys of `match`: {', '.join(outputs)}")
    return [given[output] for output in outputs]


def add_fit(command: Command, options: Mapping[str, Any], with_bounds: bool = True) -> None:
    fitted: Mapping[str, Any] | Iterable[str] = () if options.get("fit") is None else options["fit"]
    for name in as_names(fitted):
        if with_bounds and isinstance(fitted, Mapping) and fitted[name] is not None:
            _add_bounded(command, name, fitted[name])
        else:
            command.add("fit", name)
    for output, data in by_name(options, "match").items():
        if not isinstance(data, str):
            raise TypeError(
                f"`match` takes the name of the data for `{output}`; the data go among the inputs"
            )
        command.add("match", f"{output}={data}")
    for name in _names("shared", options.get("shared")):
        command.add("shared", name)
    for name in _names("sd", _deviations(options)):
        command.add("sd", name)
    if options.get("starts") is not None:
        command.add("starts", options["starts"])
