"""Run under `surefft run --fftw`: checks that the drop-in is loaded, and transforms four points."""

import ctypes
from pathlib import Path

process = ctypes.CDLL(None)
process.fftw_plan_r2r_1d.restype = ctypes.c_void_p
reals = (ctypes.c_double * 4)(0, 1, 2, 3)
process.fftw_execute(ctypes.c_void_p(process.fftw_plan_r2r_1d(4, reals, reals, 0, 0)))
assert list(reals) == [6, -2, -2, 2]
assert "lib/surefft/libfftw3.so.3" in Path("/proc/self/maps").read_text(encoding="utf-8")
