"""The plans of recent calls, bounded in bytes. The least recently used go first."""

import operator
import os
import threading
from collections import OrderedDict
from typing import NamedTuple

from ._problem import CALLER_SCRATCH, Problem
from ._run import CorePlan, create

# Charged for each plan's own structures and kernels, so that their number is bounded too.
_PLAN_BYTES = 1 << 17


class CacheInfo(NamedTuple):
    plans: int
    bytes: int
    limit: int


class _Cache:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.plans: OrderedDict[str, tuple[CorePlan, int]] = OrderedDict()
        self.bytes = 0
        self.lock = threading.RLock()

    def get(self, problem: Problem) -> CorePlan:
        key = problem.key
        try:
            self.plans.move_to_end(key)
            return self.plans[key][0]
        except KeyError:
            pass
        plan = create(problem)
        owned_scratch = 0 if problem.flags & CALLER_SCRATCH else plan.scratch_bytes
        size = _PLAN_BYTES + len(key) + plan.table_bytes + owned_scratch
        with self.lock:
            if size <= self.limit and key not in self.plans:
                self.shrink(self.limit - size)
                self.plans[key] = (plan, size)
                self.bytes += size
        return plan

    def shrink(self, most: int) -> None:
        with self.lock:
            while self.plans and self.bytes > most:
                self.bytes -= self.plans.popitem(last=False)[1][1]


_cache = _Cache(limit=512 << 20)
plan_for = _cache.get
# Another thread may have held the lock.
os.register_at_fork(after_in_child=lambda: setattr(_cache, "lock", threading.RLock()))


def cache_info() -> CacheInfo:
    """How many plans are kept, the bytes that they hold, and the most that they may."""
    with _cache.lock:
        return CacheInfo(len(_cache.plans), _cache.bytes, _cache.limit)


def cache_clear() -> None:
    """Frees the plans that are kept."""
    _cache.shrink(0)


def set_cache_limit(limit: int) -> None:
    """Sets the most bytes that kept plans may hold. With 0, every call plans afresh."""
    if operator.index(limit) < 0:
        raise ValueError(f"the cache's limit must not be negative; it is {limit}")
    _cache.limit = limit
    _cache.shrink(limit)
