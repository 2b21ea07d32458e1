"""What an arm is: a module whose `prepare(start, threads, **options)` gives a `Run`.

`start` has the inputs, and a run gives the results, as NumPy arrays with a row for each sample. A run may be
repeated, and leaves `start` as it is. Results include the counts of steps, `accepted` and `rejected`, if
the tool has them.
"""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Run = Callable[[], Arrays]
