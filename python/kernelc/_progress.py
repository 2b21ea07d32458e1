import sys
import threading
import time
from types import TracebackType

from kernelc._options import Progress

_PATIENCE = 0.5
_INTERVAL = 0.2


class ProgressLine:
    """Tells the user's function of progress or, by default, draws a line in a terminal or a notebook."""

    def __init__(self, wanted: Progress | bool | None) -> None:
        if not (wanted is None or isinstance(wanted, bool) or callable(wanted)):
            raise TypeError(
                "`progress` must be True, False, or a function of the samples finished and their total"
            )
        self._wanted = wanted
        self._start: tuple[float, int] | None = None
        self._next_drawing = time.monotonic() + _PATIENCE
        self._width = 0

    @property
    def is_wanted(self) -> bool:
        # Lines from several threads would overwrite each other.
        if self._wanted is None:
            return threading.current_thread() is threading.main_thread()
        return self._wanted is not False

    def __call__(self, finished: int, samples: int) -> None:
        if callable(self._wanted):
            self._wanted(finished, samples)
            return
        now = time.monotonic()
        is_last = finished == samples and self._width > 0
        if samples == 0 or (now < self._next_drawing and not is_last):
            return
        self._next_drawing = now + _INTERVAL
        if (self._wanted or _has_watcher()) and (finished < samples or is_last):
            self._draw(
                f"{100 * finished // samples:3}%  {finished:,} of {samples:,} samples", now, finished, samples
            )

    def _draw(self, line: str, now: float, finished: int, samples: int) -> None:
        since, done_then = self._start = self._start or (now, finished)
        if done_then < finished < samples:
            line += (
                f", about {1 + int((now - since) * (samples - finished) / (finished - done_then)):,} s left"
            )
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._width > 0:
            print(file=sys.stderr, flush=True)
        self._start, self._width = None, 0


def _has_watcher() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
