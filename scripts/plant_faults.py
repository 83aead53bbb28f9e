"""Shows that the tests can fail: plants one fault at a time in a copy of the last commit, and
expects a named test, which passes without the fault, to catch it."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Fault(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str
    target: str  # what the test runs
    test: str
    cases: str = ""  # only those with this in their names, to save time
    sanitizer: str = ""


FAULTS = [
    Fault("the sign of a chirp", "src/passes/fill.c",
          "power = conjugate && square > 0", "power = !conjugate && square > 0",
          "library_algorithms", "algorithms.cpu", "convolutions"),
    Fault("one twiddle of a table", "src/passes/fill.c",
          "roots, i * k);", "roots, i * k - (i == 1 && k == span - 1));",
          "library_algorithms", "algorithms.emulator", "convolutions"),
    Fault("an f64 filter scaled in f32", "src/passes/fill.c",
          "1.0L / of->padded", "1.0F / (float)of->padded",
          "surefft_command", "kernels_baseline.cpu"),
    Fault("a missing barrier", "src/device/gpu/kernels/pass.cuh",
          "    __syncthreads();\n    closing_stage(tile);", "    closing_stage(tile);",
          "library_algorithms", "algorithms.emulator", "convolutions"),
    Fault("a general kernel that rounds in another order", "src/device/gpu/kernels/interpreter.cuh",
          "value * (i > low && low > 0 ? high * column[(low - 1) * span] : high)",
          "i > low && low > 0 ? value * high * column[(low - 1) * span] : value * high",
          "library_algorithms", "algorithms.emulator", "convolutions"),
    Fault("a 32-bit index in a kernel", "src/device/gpu/kernels/tile.cuh",
          "+ outer() * stride)", "+ (int)(outer() * stride))",
          "library_far", "far.emulator", "far_members"),
    Fault("a 32-bit index on the host", "src/passes/walk.c",
          "+= start * repeat->stride[array]", "+= (int)(start * repeat->stride[array])",
          "library_far", "far.emulator", "far_members"),
    Fault("a dropped last member", "src/passes/walk.c",
          "start < length;", "start == 0 || start + 1 < length;",
          "library_random", "random_baseline.cpu"),
    Fault("a chain that reuses its ring too soon", "src/device/gpu/kernels/tickets.cuh",
          "(job.link == 0 && job.group < chain.slots)", "job.link == 0",
          "gpu_waits", "gpu_waits.emulator"),
    Fault("streams that share scratch without waiting", "src/device/cuda/engine.c",
          "SF_CUDA(cuStreamWaitEvent, work->stream, is_free, 0)", "SUREFFT_OK",
          "gpu_streams", "gpu_streams.emulator", "take_turns"),
    Fault("a buffer one scalar too short is taken", "src/problem/buffers.c",
          "buffer->offset < above", "buffer->offset + scalar < above",
          "library_refusals", "refusals.cpu"),
    Fault("an overlap of one scalar is taken", "src/problem/buffers.c",
          "(uintptr_t)b.begin < (uintptr_t)a.begin", "(uintptr_t)b.begin + 4 < (uintptr_t)a.begin",
          "library_refusals", "refusals.cpu"),
    Fault("too much shared memory for sm_86", "src/device/gpu/architectures.c",
          "{86, 100, 99,", "{86, 128, 127,",
          "library_plans", "plans.cpu", "volumes"),
    Fault("a leak", "src/passes/fill.c",
          "    free(values);\n", "",
          "surefft_command", "kernels_baseline.cpu", sanitizer="address,undefined"),
    Fault("scratch handed between threads without order", "src/device/cpu/scratch.h",
          "false, memory_order_release", "false, memory_order_relaxed",
          "library_bits", "bits.cpu", "one_plan_from", "thread"),
    Fault("an error with a new number", "include/surefft.h",
          "SUREFFT_ERROR_FILE = 10", "SUREFFT_ERROR_FILE = 100",
          "", "pinned_interface.cpu"),
]  # fmt: skip


def run(*words: object) -> None:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)


def passes(fault: Fault, source: Path, jobs: int) -> bool:
    """A fault that does not compile ends the script, since no test would have caught it."""
    build = source / f"build-{fault.sanitizer.split(',')[0] or 'plain'}"
    if not build.exists():
        options = [
            "-DSUREFFT_MPI=OFF",
            "-DSUREFFT_PYTHON=OFF",
            f"-DSUREFFT_SANITIZE={fault.sanitizer}",
        ]
        run("cmake", "-S", source, "-B", build, *options)
    targets = fault.target.split() + ["emulator"] * fault.test.endswith("emulator")
    if targets:
        run("cmake", "--build", build, "--parallel", jobs, "--target", *targets)
    words = ["ctest", "--no-tests=error", "--tests-regex", f"^{fault.test}$"]
    environment = {**os.environ, "SUREFFT_TEST_MATCH": fault.cases}
    return subprocess.run(words, cwd=build, env=environment, capture_output=True).returncode == 0


def outcome(fault: Fault, source: Path, jobs: int) -> str:
    file = source / fault.file
    text = file.read_text(encoding="utf-8")
    if text.count(fault.right) != 1:
        return f"NOT PLANTED, since {fault.file} has changed:"
    if not passes(fault._replace(target=fault.target or "surefft"), source, jobs):
        return f"NOT PLANTED, since {fault.test} fails anyway:"
    file.write_text(text.replace(fault.right, fault.wrong), encoding="utf-8")
    try:
        return f"{'SURVIVED' if passes(fault, source, jobs) else 'caught by'} {fault.test}:"
    finally:
        file.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the faults with one of these in their names")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--folder", type=Path, help="keeps the copy and its builds for the next run"
    )
    options = parser.parse_args()
    chosen = [f for f in FAULTS if any(word in f.name for word in options.words or [""])]

    with tempfile.TemporaryDirectory() as temporary:
        source = (options.folder or Path(temporary)).resolve() / "surefft"
        if not source.exists():
            run("git", "init", source)
        run("git", "-C", source, "fetch", ROOT, "HEAD")
        run("git", "-C", source, "checkout", "--force", "FETCH_HEAD")
        caught = 0
        for fault in chosen:
            words = outcome(fault, source, options.jobs)
            print(words, fault.name, flush=True)
            caught += words.startswith("caught")
    print(f"{caught} of {len(chosen)} faults were caught")
    sys.exit(not chosen or caught < len(chosen))


if __name__ == "__main__":
    main()
