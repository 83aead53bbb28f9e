"""`surefft plan`, `check` and `devices`."""

import os
import re

import numpy as np
import pytest
from harness import DEVICE, assert_refused, surefft

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}

# As `surefft plan` words them.
KINDS_OF_KERNEL = [
    "along lines",
    "across lines",
    "halved",
    "staged load",
    "staged store",
    "  Rader",
    "then Rader",
    "  Bluestein",
    "then Bluestein",
    "packed real row",
    "spectra of two real rows",
    ", half spectrum",
    "mirrored half spectrum",
    "twiddled",
    "digits swapped",
    "convolution by",
    "copy: staging",
    "end of the output",
    "prefetch",
    "through shared memory, in groups",
    "in clusters of [248].*\n.*two real rows",
    "in clusters of [248].*\n.*twiddled",
    "through the cache.*\n.*two real rows",
    "through the cache.*\n.*twiddled",
    "mapped",
    "windowed",
    "power",
    ", f16",
    ", bf16",
    "turned",
    "and back",
]


@pytest.mark.parametrize("device", ["cpu", "sm_80", "cuda:63"])
def test_plan_needs_no_device(device):
    text = surefft("plan", "r2c:f32:1499x329x225:inplace", "--device", device)
    assert "workspace:" in text
    assert f"signal buffer: {1499 * 329 * 226 * 4} bytes" in text
    assert "shape 1499x329x113, strides 37177,113,1" in text


def test_plan_shows_where_a_reversed_array_starts():
    assert "element zero at byte 56" in surefft("plan", "8:signal=-1")


@pytest.mark.parametrize("command", ["plan", "check"])
def test_tokens_in_the_help_are_valid(command):
    tokens = re.findall(r"^  (\d+|[rc]2c:\S+)", surefft(command, "--help"), re.MULTILINE)
    assert len(tokens) >= 3
    for token in tokens:
        surefft("plan", token)


@pytest.mark.emulator
def test_check_prints_error_and_bound():
    text = surefft(
        "check", "200x12:axes=1", "--device", DEVICE, "--seed", "7", "--misaligned", "--repeated"
    )
    error, bound = map(float, re.search(r"ok .* error (\S+) +bound (\S+)", text).groups())
    assert text.startswith(DEVICE)
    assert 0 < error <= bound < 1e-6


@pytest.mark.gpu
def test_the_self_test_passes_and_reaches_every_kind_of_kernel():
    names = re.findall(r"^ok +(\S+)  error", surefft("check", "--device", DEVICE), re.MULTILINE)
    tokens = [name for name in names if not name.startswith("pairs:")]
    plans = "".join(surefft("plan", token, "--device", "sm_90") for token in tokens)
    assert [kind for kind in KINDS_OF_KERNEL if not re.search(kind, plans)] == []
    assert len(names) > len(tokens)


def test_check_carries_on_after_a_failure():
    text = surefft("check", "8:spectrum=0:forward", "16", status=1)
    assert re.search(r"FAILED +8:spectrum=0:forward .*overlap.*\nok +16 ", text)
    assert "1 of 2 problems failed" in text


@pytest.mark.emulator
def test_devices_lists_the_one_under_test():
    assert re.search(rf"^{DEVICE} .* GiB$", surefft("devices"), re.MULTILINE)


def test_a_missing_gpu_is_explained_alike_everywhere():
    reason = re.search(r"cuda:0 +unavailable: (.+)", surefft("devices", env=NO_GPU)).group(1)
    assert reason in surefft("check", "8", "--device", "cuda:0", status=1, env=NO_GPU)
    np.save("in.npy", np.ones(4))
    assert_refused(reason, "fft", "in.npy", "--device", "cuda:0", env=NO_GPU)
