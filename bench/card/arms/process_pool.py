"""For the arms that hold Python's lock."""

import multiprocessing
from functools import cache
from multiprocessing.pool import Pool


@cache
def pool_of(threads: int) -> Pool:
    return multiprocessing.get_context("fork").Pool(threads)
