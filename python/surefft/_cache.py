"""The plans of recent calls, bounded in bytes. The least recently used go first."""

import operator
import os
import threading
from collections import OrderedDict
from typing import NamedTuple

from . import _core, _graphs
from ._problem import Problem
from ._run import CorePlan

# Charged for each plan's own structures and kernels, so that their number is bounded too.
_PLAN_BYTES = 1 << 17


class CacheInfo(NamedTuple):
    plans: int
    bytes: int
    limit: int


class _Cache:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        # Each plan with the bytes that it is charged, by its problem and its window's weights.
        self.plans: OrderedDict[tuple[str, bytes], tuple[CorePlan, int]] = OrderedDict()
        self.bytes = 0
        self.lock = threading.RLock()

    def get(self, problem: Problem, weights: bytes = b"") -> CorePlan:
        key = problem.key, weights
        try:
            self.plans.move_to_end(key)
            return self.plans[key][0]
        except KeyError:
            pass
        plan = CorePlan(problem, weights, _core.COMPILE_AS_NEEDED)
        self.charge(plan)
        return plan

    def charge(self, plan: CorePlan) -> None:
        """Keeps the plan, if the limit has room for all that it holds at this moment."""
        with self.lock:
            size = _PLAN_BYTES + len(plan.weights) + plan.held_bytes()
            self.drop(plan)
            if size <= self.limit:
                self.shrink(self.limit - size)
                self.plans[plan.problem.key, plan.weights] = plan, size
                self.bytes += size

    def drop(self, plan: CorePlan) -> None:
        with self.lock:
            _, size = self.plans.pop((plan.problem.key, plan.weights), (None, 0))
            self.bytes -= size

    def shrink(self, most: int) -> None:
        with self.lock:
            while self.plans and self.bytes > most:
                _, (_, size) = self.plans.popitem(last=False)
                self.bytes -= size

    def recover_from_fork(self) -> None:
        """A thread that the child lacks may have held the lock, in the middle of a change."""
        self.lock = threading.RLock()
        self.bytes = sum(size for _, size in self.plans.values())


_cache = _Cache(limit=512 << 20)
plan_for, charge, drop = _cache.get, _cache.charge, _cache.drop
os.register_at_fork(after_in_child=_cache.recover_from_fork)


def cache_info() -> CacheInfo:
    """How many plans are kept, the bytes that they hold, and the most that they may."""
    with _cache.lock:
        return CacheInfo(len(_cache.plans), _cache.bytes, _cache.limit)


def cache_clear() -> None:
    """Frees the plans that are kept."""
    _cache.shrink(0)
    _graphs.release_ended()


def set_cache_limit(limit: int) -> None:
    """Sets the most bytes that kept plans may hold. With 0, every call plans afresh."""
    if operator.index(limit) < 0:
        raise ValueError(f"the cache's limit must not be negative; it is {limit}")
    _cache.limit = limit
    _cache.shrink(limit)
