"""Statistics of turns, and how figures are written."""

import statistics
from collections.abc import Iterable, Sequence


def median(values: Sequence[float]) -> float:
    return statistics.median(values)


def interquartile_range(values: Sequence[float]) -> float:
    if len(values) < 2:
        return 0
    low, _, high = statistics.quantiles(values, method="inclusive")
    return high - low


def times_as_fast(ours: Sequence[float], theirs: Sequence[float]) -> float:
    return median(theirs) / median(ours)


def number(value: float) -> str:
    """To three digits."""
    return f"{float(f'{value:.3g}'):,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def power(value: float) -> str:
    digits, exponent = f"{value:.1e}".split("e")
    return f"{digits.removesuffix('.0')}e{int(exponent)}"


def spread(values: Sequence[float]) -> str:
    return f" ({interquartile_range(values) / abs(median(values)):.0%})" if len(values) > 1 else ""


def duration(seconds: Sequence[float], samples: int = 1) -> str:
    """The median for one sample, then the interquartile range as a share of it."""
    each = median(seconds) / samples
    unit, scale = next(
        (pair for pair in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)) if each * pair[1] < 999.5), ("s", 1)
    )
    return f"{number(each * scale)} {unit}{spread(seconds)}"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:,.0f} MiB"


def threads_text(count: int) -> str:
    return "1 thread" if count == 1 else f"{count} threads"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])
