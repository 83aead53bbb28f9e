"""The plans of recent calls, bounded in bytes. The least recently used go first.

A small plan on the CPU is *on trial* until it is needed again, and only the newest such plan stays.
Fresh pages of memory cost a plan about as much as the planning does, so a program whose lengths
never repeat should reuse the memory of its old plans, while that is in the processor's caches.

JAX's programs keep their plans in the extension (xla_plans.h), and once used get half the limit.
"""

import operator
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol, TypeVar

from . import _core, _graphs
from ._problem import Problem
from ._run import CorePlan

# Charged for each plan's own structures and kernels, so that their number is bounded too.
_PLAN_BYTES = 1 << 17
_LARGEST_ON_TRIAL = 1 << 20  # bytes of workspace; a larger plan is too slow to make twice
_MOST_TRIED = 1 << 14  # hashes, which take about 1 MB


class Kept(Protocol):
    """A plan of any kind."""

    problem: Any
    weights: bytes

    def held_bytes(self) -> int: ...


_Kept = TypeVar("_Kept", bound=Kept)


class CacheInfo(NamedTuple):
    plans: int
    bytes: int
    limit: int


class _Cache:
    def __init__(self, limit: int) -> None:
        self.whole_limit = limit
        self.shares_with_xla = False
        self.limit = limit  # the part of the whole that is for these plans
        # By their problems and their windows' weights.
        self.plans: dict[tuple[Hashable, bytes], Any] = {}
        # The bytes that each plan is charged, in the order of their latest use.
        self.sizes: OrderedDict[Kept, int] = OrderedDict()
        # The plan on trial is in neither of those. Its bytes are not a part of `self.bytes`.
        self.trial: CorePlan | None = None
        self.trial_bytes = 0
        # The hashes of the problems that have had a trial. Their next plans are kept.
        self.tried: set[int] = set()
        self.bytes = 0
        self.lock = threading.RLock()

    def find(self, problem: Problem, weights: bytes = b"") -> CorePlan | None:
        return self.plans.get((problem, weights))

    def get(self, problem: Problem, weights: bytes = b"") -> CorePlan:
        plan: CorePlan | None = self.plans.get((problem, weights))
        if plan:
            try:
                self.sizes.move_to_end(plan)
                return plan
            except KeyError:  # Another thread has just dropped it.
                pass
        plan = self.trial
        if not (plan and plan.problem == problem and plan.weights == weights):
            plan = CorePlan(problem, weights, _core.COMPILE_AS_NEEDED)
            size = plan.table_bytes + plan.scratch_bytes
            is_small = plan.device == "cpu" and size <= _LARGEST_ON_TRIAL
            if is_small and (name := hash(problem)) not in self.tried:
                self.start_trial(plan, name, _PLAN_BYTES + len(weights) + size)
                return plan
        self.charge(plan)
        return plan

    def get_other(
        self, kind: Callable[[Any, bytes], _Kept], problem: Hashable, weights: bytes
    ) -> _Kept:
        """As `get`, for a plan of another kind, which has no trial."""
        plan: _Kept = self.plans.get((problem, weights)) or kind(problem, weights)
        self.charge(plan)
        return plan

    def start_trial(self, plan: CorePlan, name: int, size: int) -> None:
        with self.lock:
            if len(self.tried) == _MOST_TRIED:
                self.tried.clear()
            self.tried.add(name)
            if self.bytes + size <= self.limit:
                self.trial, self.trial_bytes = plan, size

    def charge(self, plan: Kept) -> None:
        """Keeps the plan in place of any equal one, if the limit has room for all it holds."""
        size = _PLAN_BYTES + len(plan.weights) + plan.held_bytes()
        with self.lock:
            self.drop(plan)
            if size <= self.limit:
                self.shrink(self.limit - size)
                self.sizes[plan] = size
                self.plans[plan.problem, plan.weights] = plan
                self.bytes += size

    def drop(self, plan: Kept) -> None:
        """Forgets the plan, or any equal one."""
        with self.lock:
            if plan is self.trial:
                self.trial, self.trial_bytes = None, 0
            if kept := self.plans.pop((plan.problem, plan.weights), None):
                self.bytes -= self.sizes.pop(kept, 0)

    def shrink(self, most: int) -> None:
        with self.lock:
            if self.bytes + self.trial_bytes > most:
                self.trial, self.trial_bytes = None, 0
            while self.sizes and self.bytes > most:
                plan, size = self.sizes.popitem(last=False)
                self.bytes -= size
                self.plans.pop((plan.problem, plan.weights), None)

    def set_limit(self, whole: int) -> None:
        with self.lock:
            self.whole_limit = whole
            self.limit = whole // 2 if self.shares_with_xla else whole
            self.shrink(self.limit)
            self.xla_plans()

    def xla_plans(self, clears: bool = False) -> tuple[int, int]:
        """Their number and bytes."""
        return _core.xla_plans(self.whole_limit // 2, clears)

    def recover_from_fork(self) -> None:
        """A thread that the child lacks may have held the lock, in the middle of a change."""
        self.lock = threading.RLock()
        self.plans = {(plan.problem, plan.weights): plan for plan in self.sizes}
        self.bytes = sum(self.sizes.values())


_cache = _Cache(limit=512 << 20)
plan_for, other_plan, charge, drop = _cache.get, _cache.get_other, _cache.charge, _cache.drop
kept_plan = _cache.find
# Makes a plan the latest in use, or raises KeyError if the cache has dropped it.
note_use = _cache.sizes.move_to_end
os.register_at_fork(after_in_child=_cache.recover_from_fork)


def share_with_xla() -> None:
    if not _cache.shares_with_xla:
        _cache.shares_with_xla = True
        _cache.set_limit(_cache.whole_limit)


def cache_info() -> CacheInfo:
    """How many plans are kept, the bytes that they hold, and the most that they may."""
    with _cache.lock:
        plans, held = _cache.xla_plans()
        plans += len(_cache.plans) + bool(_cache.trial)
        return CacheInfo(plans, held + _cache.bytes + _cache.trial_bytes, _cache.whole_limit)


def cache_clear() -> None:
    """Frees the plans that are kept."""
    _cache.shrink(0)
    _cache.xla_plans(clears=True)
    _graphs.release_ended()


def set_cache_limit(limit: int) -> None:
    """Sets the most bytes that kept plans may hold. With 0, every call plans afresh."""
    if operator.index(limit) < 0:
        raise ValueError(f"the cache's limit must not be negative; it is {limit}")
    _cache.set_limit(operator.index(limit))
