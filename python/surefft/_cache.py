"""The plans of recent calls, bounded in bytes. The least recently used go first.

A small plan on the CPU is *on trial* until it is used again, and only the newest few of those stay.
Fresh pages of memory cost a plan about as much as the planning does, so a program whose lengths
never repeat should reuse the memory of its old plans.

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
_MOST_ON_TRIAL = 16
_LARGEST_ON_TRIAL = 1 << 20  # bytes of workspace; a larger plan is too slow to make twice
_MOST_TRIED = 1 << 14


class Kept(Protocol):
    """A plan of any kind."""

    problem: Any
    weights: bytes
    is_reused: bool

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
        # The hash of the problem of each plan that is on trial, the oldest first.
        self.on_trial: OrderedDict[Kept, int] = OrderedDict()
        # The hashes of the problems whose plans went unused. Their next plans get no trial.
        self.tried: set[int] = set()
        self.bytes = 0
        self.lock = threading.RLock()

    def find(self, problem: Problem, weights: bytes = b"") -> CorePlan | None:
        return self.plans.get((problem, weights))

    def reuse(self, plan: CorePlan) -> bool:
        """Makes it the latest in use. Returns False if the cache has dropped it."""
        try:
            self.sizes.move_to_end(plan)
        except KeyError:
            return False
        plan.is_reused = True
        return True

    def get(self, problem: Problem, weights: bytes = b"") -> CorePlan:
        plan = self.find(problem, weights)
        if plan and self.reuse(plan):
            return plan
        plan = CorePlan(problem, weights, _core.COMPILE_AS_NEEDED)
        size = plan.table_bytes + plan.scratch_bytes
        with self.lock:
            if plan.device != "cpu" or size > _LARGEST_ON_TRIAL:
                self.keep(plan, plan.held_bytes())
            elif self.keep(plan, size) and (name := hash(problem)) not in self.tried:
                self.on_trial[plan] = name
                if len(self.on_trial) > _MOST_ON_TRIAL:
                    self.end_trial(*self.on_trial.popitem(last=False))
        return plan

    def get_other(
        self, kind: Callable[[Any, bytes], _Kept], problem: Hashable, weights: bytes
    ) -> _Kept:
        """As `get`, for a plan of another kind, which has no trial."""
        plan: _Kept | None = self.plans.get((problem, weights))
        if plan:
            plan.is_reused = True
        plan = plan or kind(problem, weights)
        self.charge(plan)
        return plan

    def end_trial(self, plan: Kept, name: int) -> None:
        if not plan.is_reused:
            self.forget(plan)
            if len(self.tried) == _MOST_TRIED:
                self.tried.clear()
            self.tried.add(name)

    def keep(self, plan: Kept, held_bytes: int) -> bool:
        """Returns whether the limit has room for the plan, which replaces any equal one."""
        size = _PLAN_BYTES + len(plan.weights) + held_bytes
        key = plan.problem, plan.weights
        if key in self.plans:
            self.forget(self.plans[key])
        if size > self.limit:
            return False
        if self.bytes + size > self.limit:
            self.shrink(self.limit - size)
        self.sizes[plan] = size
        self.plans[key] = plan
        self.bytes += size
        return True

    def forget(self, plan: Kept) -> None:
        self.plans.pop((plan.problem, plan.weights), None)
        self.on_trial.pop(plan, None)
        self.bytes -= self.sizes.pop(plan, 0)

    def charge(self, plan: Kept) -> None:
        """Keeps the plan, if the limit has room for all that it holds at this moment."""
        with self.lock:
            self.keep(plan, plan.held_bytes())

    def drop(self, plan: Kept) -> None:
        with self.lock:
            if kept := self.plans.get((plan.problem, plan.weights)):
                self.forget(kept)

    def shrink(self, most: int) -> None:
        with self.lock:
            while self.sizes and self.bytes > most:
                plan, size = self.sizes.popitem(last=False)
                self.bytes -= size
                self.forget(plan)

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
kept_plan, reuse = _cache.find, _cache.reuse
os.register_at_fork(after_in_child=_cache.recover_from_fork)


def share_with_xla() -> None:
    if not _cache.shares_with_xla:
        _cache.shares_with_xla = True
        _cache.set_limit(_cache.whole_limit)


def cache_info() -> CacheInfo:
    """How many plans are kept, the bytes that they hold, and the most that they may."""
    with _cache.lock:
        plans, held = _cache.xla_plans()
        return CacheInfo(len(_cache.plans) + plans, _cache.bytes + held, _cache.whole_limit)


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
