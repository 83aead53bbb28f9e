"""Fits the weights of the GPU cost model (src/device/gpu/model.c) to the output of surefft-survey.

    python3 bench/fit_model.py survey.tsv [more.tsv ...]

The ranking of one kernel's designs matters most, so each kernel gets a free factor. That is held
near 1, since routes are compared by the times themselves. Designs that are fast, or that are
predicted to be, count most. Standard output says how much slower the model's choice is than the
best design.

It rewrites src/device/gpu/weights.inc. Large launches and short ones have a column each there, and
a column stays as it is if the survey has no such launch. Many terms rise and fall together, so the
new weights are held near the old: otherwise one term would take another's weight, and with it
designs that nobody timed.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Floats = NDArray[np.float64]

# The first term of each resource, as in counts.h.
RESOURCES = ("ARITHMETIC", "SHARED_WAVES", "CACHE_BYTES", "BYTES", "LOADED_SECTORS", "SERIAL")
# For each column of weights, the kind of launch and the power of its norm.
POWERS = {"large": 3, "short": 2}
WEIGHTS = Path(__file__).parents[1] / "src/device/gpu/weights.inc"
INERTIA = 2.0
RELATIVE_INERTIA = 0.3
MEASURED_COLUMN = 5
LAUNCH_COLUMN = 7


class Model(NamedTuple):
    """The counts of the timed designs, and how they add up."""

    terms: Floats
    starts: list[int]
    power: int

    def predict(self, weights: Floats) -> Floats:
        uses = np.add.reduceat(self.terms * weights, self.starts, axis=1)
        return np.asarray(np.linalg.norm(uses, self.power, axis=1))


def fit(model: Model, measured: Floats, kernels: NDArray[np.intp], start: Floats) -> Floats:
    sizes = model.terms.mean(axis=0) + 1e-6
    stiffness = INERTIA * sizes + RELATIVE_INERTIA * (start > 1e-3) / (start + 1e-6)

    def over_best(times: Floats) -> Floats:
        best = np.array([times[kernels == index].min() for index in range(kernels.max() + 1)])
        return np.asarray(times / best[kernels])

    def residuals(weights: Floats, importance: Floats) -> Floats:
        error = np.log(model.predict(weights) / measured)
        factors = np.bincount(kernels, error * importance) / np.bincount(kernels, importance)
        moved = stiffness * (weights - start)
        return np.concatenate([(error - 0.6 * factors[kernels]) * importance, moved])

    weights = start + 1e-6
    for _ in range(4):
        importance = np.minimum(over_best(measured), over_best(model.predict(weights))) ** -4.0
        weights = least_squares(
            residuals,
            weights,
            args=(importance,),
            bounds=(0, np.inf),
            x_scale=1 / sizes,
            loss="soft_l1",
            f_scale=0.02,
        ).x
    return weights


def fit_launches(rows: list[list[str]], starts: list[int], power: int, start: Floats) -> Floats:
    names, kernels = np.unique([" ".join(row[:2]) for row in rows], return_inverse=True)
    measured = np.array([float(row[MEASURED_COLUMN]) for row in rows])
    model = Model(np.array([row[LAUNCH_COLUMN + 1 : -1] for row in rows], float), starts, power)
    weights = fit(model, measured, kernels, start)

    predicted = model.predict(weights)
    losses = []
    for index, name in enumerate(names):
        times = measured[kernels == index]
        chosen = times[predicted[kernels == index].argmin()]
        losses.append(chosen / times.min())
        expected = predicted[kernels == index].min()
        print(f"{name}\t{expected:.3f}\t{chosen:.3f}\t{times.min():.3f}")
    print(f"mean loss {np.mean(losses):.3f}, worst {max(losses):.3f}")
    return weights


def main() -> None:
    lines = [line for path in sys.argv[1:] for line in Path(path).read_text().splitlines()]
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    heading, old = WEIGHTS.read_text().split("\n", 1)
    entries = re.findall(r"\[(\w+)\] = \{(.*), (.*)\},", old)
    terms = [entry[0] for entry in entries]
    weights = np.array([entry[1:] for entry in entries], float)
    starts = [terms.index(term) for term in RESOURCES]
    for column, (launch, power) in enumerate(POWERS.items()):
        if timed := [row for row in rows if row[LAUNCH_COLUMN] == launch]:
            weights[:, column] = fit_launches(timed, starts, power, weights[:, column])
    pairs = zip(terms, np.round(weights, 6), strict=True)
    values = "".join(f"[{term}] = {{{pair[0]:.4g}, {pair[1]:.4g}}},\n" for term, pair in pairs)
    WEIGHTS.write_text(f"{heading}\n{values}")


if __name__ == "__main__":
    main()
