"""Random plans through every interface, beside the system's own FFTW in the same process."""

import math
import os

import numpy as np
from cases import Case
from libraries import PRESERVE_INPUT, ours, theirs

COUNT = int(os.environ.get("SUREFFT_TEST_COUNT", 1500))


def run(library, case, start, zeros):
    """The buffer after the transform, or None if the plan is NULL."""
    planned = start.copy()
    name, arguments = case.planning_call(*case.pointers(planned, zeros))
    plan = library.plan(name, *arguments, legacy=case.legacy)
    if not plan:
        return None
    assert np.array_equal(planned, start), f"planning wrote to the arrays: {case}"
    call = library.call_legacy if case.legacy else library.call
    buffer = start.copy() if case.new_arrays else planned
    if case.new_arrays:
        inputs, outputs = case.pointers(buffer, zeros)
        call(f"execute_{case.family()}", plan, *inputs, *outputs)
    else:
        call("execute", plan)
    call("destroy_plan", plan)
    return buffer


def kept(case):
    """Marks the numbers of the buffer that a run must not change."""
    size, (inputs, outputs), _ = case.positions()
    marks = np.ones(size, bool)
    marks[outputs] = False
    if case.may_destroy_input():
        marks[inputs] = False
    return marks


def reference(seed, values, relaxed=False):
    """FFTW's outputs for these inputs. FFTW 3.3.10 crashes on some negative strides, and gives
    wrong values for some real-to-real plans that transpose in place (seed 6292). So it gets no
    reversed axes, and runs those plans out of place. A plan that it refuses is relaxed: it may then
    destroy its input, and an advanced or guru plan runs out of place."""
    case = Case(seed)
    if relaxed:
        case.flags &= ~PRESERVE_INPUT
    transposes = case.guru and case.type == "r2r" and case.strides[0] != case.strides[1]
    if transposes or (relaxed and (case.guru or case.interface == "many")):
        case.embeds = [case.embeds[side] or case.default_embedding(side) for side in (0, 1)]
        case.in_place = False
    case.strides = [[abs(stride) for stride in strides] for strides in case.strides]
    size, (inputs, outputs), zeros = case.positions()
    start = np.zeros(size, values.dtype)
    start[inputs] = values
    buffer = run(theirs(case.single), case, start, zeros)
    if buffer is None:
        assert not relaxed, f"FFTW has no plan: {case}"
        return reference(seed, values, relaxed=True)
    assert np.array_equal(buffer[kept(case)], start[kept(case)]), f"FFTW keeps less: {case}"
    return buffer[outputs]


def compare(seed):
    case = Case(seed)
    size, (inputs, outputs), zeros = case.positions()
    start = np.random.default_rng(seed).standard_normal(size, "f4" if case.single else "f8")
    wanted = reference(seed, start[inputs])
    ours(case.single).call("plan_with_nthreads", case.threads)
    got = run(ours(case.single), case, start, zeros)
    where = f"seed {seed}: {case}"
    assert got is not None, where
    assert np.array_equal(got[kept(case)], start[kept(case)]), where

    # Each library may err by the contract's bound for cosines, which is 3 epsilon at each level. A
    # few outputs can cancel, so the scale is at least what an average output has.
    points = math.prod(case.n)
    bound = 6 * np.finfo(start.dtype).eps * math.sqrt(1 + math.log2(points))
    scale = max(np.linalg.norm(wanted), math.sqrt(points * outputs.size))
    assert np.linalg.norm(got[outputs] - wanted) <= bound * scale, where


def test_random_plans_agree_with_fftw():
    for seed in range(COUNT):
        compare(seed)
