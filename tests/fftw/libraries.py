"""Calls FFTW's interface through ctypes, in the drop-in or in the system's own FFTW."""

import ctypes
import functools
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(os.environ["SUREFFT_BUILD"]) / "lib/surefft"
DESTROY_INPUT, UNALIGNED, PRESERVE_INPUT, ESTIMATE, WISDOM_ONLY = 1, 2, 16, 64, 1 << 21
R2HC, HC2R, DHT, REDFT00 = range(4)


def as_argument(value):
    return ctypes.c_void_p(value.ctypes.data) if isinstance(value, np.ndarray) else value


class Plan(ctypes.c_void_p):
    """As a subclass it stays a pointer when a function returns it."""


class Library:
    def __init__(self, path, single):
        self.loaded = ctypes.CDLL(str(path))
        self.prefix, self.legacy_prefix = ("fftwf", "sfftw") if single else ("fftw", "dfftw")

    def call(self, name, *arguments, result=ctypes.c_int):
        function = self.loaded[f"{self.prefix}_{name}"]
        function.restype = result
        return function(*map(as_argument, arguments))

    def call_legacy(self, name, *arguments):
        values = [np.array(a, np.intc) if isinstance(a, int) else a for a in arguments]
        pointers = [ctypes.byref(v) if isinstance(v, Plan) else as_argument(v) for v in values]
        self.loaded[f"{self.legacy_prefix}_{name}_"](*pointers)

    def plan(self, name, *arguments, legacy=False):
        if not legacy:
            return self.call(f"plan_{name}", *arguments, result=Plan)
        plan = Plan()
        self.call_legacy(f"plan_{name}", plan, *arguments)
        return plan


def file_name(single, companion=""):
    return f"libfftw3{'f' if single else ''}{companion}.so.3"


def system_path(name):
    """The loader is not asked, since it would answer with a loaded library of the same name."""
    listing = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True).stdout
    paths = [line.split()[-1] for line in listing.splitlines() if line.endswith(f"/{name}")]
    if not paths:
        pytest.skip(f"FFTW's own {name} is not installed")
    return paths[0]


@functools.cache
def ours(single=False):
    """The companion reaches the functions of the main library as well as its own."""
    ctypes.CDLL(str(FOLDER / file_name(single)))
    return Library(FOLDER / file_name(single, "_threads"), single)


@functools.cache
def theirs(single=False):
    ours(single)  # It is loaded first, so that the drop-in's companion binds to it.
    return Library(system_path(file_name(single)), single)
