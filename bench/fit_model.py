"""Fits the weights of the GPU cost model (src/device/gpu/model.c) to the output of surefft-survey.

    python3 bench/fit_model.py survey.tsv [more.tsv ...]

The ranking of one kernel's designs matters most, so each kernel gets a free factor. That is held
near 1, since routes are compared by the times themselves. Designs that are fast, or that are
predicted to be, count most. Standard output says how much slower the model's choice is than the
best design.

It rewrites src/device/gpu/weights.inc. Many terms rise and fall together, so the new weights are
held near the old: otherwise one term would take another's weight, and with it designs that nobody
timed.
"""

import re
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Floats = NDArray[np.float64]

# Where each resource's terms start, as in the model's list of them.
RESOURCES = (0, 9, 12, 17, 26, 37)
WEIGHTS = Path(__file__).parents[1] / "src/device/gpu/weights.inc"
INERTIA = 5.0
MEASURED_COLUMN = 5
FIRST_TERM_COLUMN = 7


def predict(terms: Floats, weights: Floats) -> Floats:
    loads = [terms[:, a:b] @ weights[a:b] for a, b in zip(RESOURCES, RESOURCES[1:], strict=False)]
    return np.asarray(np.cbrt(np.sum(np.power(loads, 3), axis=0)))


def fit(terms: Floats, measured: Floats, kernels: NDArray[np.intp], start: Floats) -> Floats:
    def over_best(times: Floats) -> Floats:
        best = np.array([times[kernels == index].min() for index in range(kernels.max() + 1)])
        return np.asarray(times / best[kernels])

    def residuals(weights: Floats, importance: Floats) -> Floats:
        error = np.log(predict(terms, weights) / measured)
        factors = np.bincount(kernels, error * importance) / np.bincount(kernels, importance)
        moved = INERTIA * (weights - start) * terms.mean(axis=0)
        return np.concatenate([(error - 0.6 * factors[kernels]) * importance, moved])

    weights = start + 1e-6
    for _ in range(4):
        importance = np.minimum(over_best(measured), over_best(predict(terms, weights))) ** -4.0
        weights = least_squares(
            residuals,
            weights,
            args=(importance,),
            bounds=(0, np.inf),
            x_scale=1 / terms.mean(axis=0),
            loss="soft_l1",
            f_scale=0.02,
        ).x
    return weights


def main() -> None:
    lines = [line for path in sys.argv[1:] for line in Path(path).read_text().splitlines()]
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    names, kernels = np.unique([" ".join(row[:2]) for row in rows], return_inverse=True)
    measured = np.array([float(row[MEASURED_COLUMN]) for row in rows])
    terms = np.array([row[FIRST_TERM_COLUMN:-1] for row in rows], dtype=np.float64)
    heading, old = WEIGHTS.read_text().split("\n", 1)
    named = dict(re.findall(r"\[(\w+)\] = (.*),", old))
    start = np.array(list(named.values()), float)
    weights = fit(terms, measured, kernels, start)

    predicted = predict(terms, weights)
    losses = []
    for index, name in enumerate(names):
        times = measured[kernels == index]
        chosen = times[predicted[kernels == index].argmin()]
        losses.append(chosen / times.min())
        expected = predicted[kernels == index].min()
        print(f"{name}\t{expected:.3f}\t{chosen:.3f}\t{times.min():.3f}")
    print(f"mean loss {np.mean(losses):.3f}, worst {max(losses):.3f}")
    pairs = zip(named, np.round(weights, 6), strict=True)
    values = "".join(f"[{term}] = {weight:.4g},\n" for term, weight in pairs)
    WEIGHTS.write_text(f"{heading}\n{values}")


if __name__ == "__main__":
    main()
