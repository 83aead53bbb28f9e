"""A 1499 x 329 x 225 volume, forward and back in place, on the best device present."""

import sys

import numpy as np

import surefft

shape = (1499, 329, 225)
plan = surefft.Plan(shape, np.float32, in_place=True, device="auto")
signal, spectrum = plan.allocate()
plane = np.arange(1, 329 * 225 + 1, dtype=np.float32).reshape(shape[1:])
signal[...] = plane

plan.forward(signal, out=spectrum)
total = shape[0] * plane.sum(dtype=np.float64)
bin_error = abs(spectrum[0, 0, 0] - total) / total

plan.inverse(spectrum, out=signal)
trip_error = max(np.linalg.norm(back - plane) for back in signal) / np.linalg.norm(plane)

print(
    f"{plan.device}: relative error {bin_error:.1e} in bin 0, {trip_error:.1e} after the round trip"
)
sys.exit(0 if bin_error < 1e-6 and trip_error < 1e-6 else 1)
