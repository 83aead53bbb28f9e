"""Finds the speed of waves under a line of stations, from noise alone, and draws their moveout.

Noise crosses the line from both ends. The stacked correlation of two stations then peaks at the
time that a wave takes from one to the other. The recordings are synthetic, with the flaws of real
ones: drift, an earthquake, a gap, and a station that is wired backwards. It needs Matplotlib, and
writes moveout.png.
"""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import surefft

RATE = 10  # samples per second
SPEED = 3.0  # km/s, which the study should find
PLACES = np.array([0.0, 4, 11, 19, 30, 38, 51, 60, 74, 90])  # km along the line
HOURS = 4  # in each recording
MAX_LAG = 40 * RATE


def record(random: np.random.Generator) -> NDArray[np.float64]:
    """Stations x samples."""
    samples = HOURS * 3600 * RATE
    hertz = surefft.rfftfreq(samples, 1 / RATE)
    delays = np.exp(-2j * np.pi * hertz * PLACES[:, None] / SPEED)
    west, east = surefft.rfft(random.standard_normal((2, samples))) / (0.2 + hertz)
    ground: NDArray[np.float64] = surefft.irfft(west * delays + 0.7 * east / delays, samples)
    ground += 3 * random.standard_normal(ground.shape)
    ground += np.linspace(0, 50, samples) * random.standard_normal((len(PLACES), 1))
    ground[:, 50000:51000] += 1000 * random.standard_normal(1000)
    ground[3, 20000:45000] = np.nan
    ground[6] *= -1
    return ground


def main() -> None:
    random = np.random.default_rng(1)
    stack = None
    for _ in range(3):
        stack = surefft.correlate_pairs(
            record(random),
            window=600 * RATE,
            overlap=300 * RATE,
            mask_nan=True,
            detrend=True,
            one_bit=True,
            taper="hann",
            whiten=True,
            band=(0.2, 2),
            rate=RATE,
            max_lag=MAX_LAG,
            return_counts=True,
            add_to=stack,
        )
    assert stack is not None
    sums, counts = stack
    traces = sums / counts[:, None]

    first, second = surefft.pair_from_index(np.arange(len(traces)), len(PLACES))
    distances = PLACES[second] - PLACES[first]
    lags = np.arange(-MAX_LAG, MAX_LAG + 1) / RATE
    times = abs(lags[abs(traces).argmax(axis=1)])  # The reversed station's peaks are negative.
    speed = distances @ distances / (distances @ times)
    print(f"{len(traces)} pairs of {counts.min()} to {counts.max()} windows: {speed:.2f} km/s")

    figure = Figure(figsize=(8, 8))
    axes = figure.subplots()
    axes.plot(lags, (distances[:, None] + 2 * traces / abs(traces).max()).T, "k", linewidth=0.5)
    axes.plot([-90 / speed, 0, 90 / speed], [90, 0, 90], "r--", label=f"{speed:.2f} km/s")
    axes.set(xlabel="Lag (s)", ylabel="Distance between the stations (km)")
    axes.legend(loc="lower right")
    figure.savefig("moveout.png")


if __name__ == "__main__":
    main()
