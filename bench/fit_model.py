"""Fits the weights of the GPU cost model (src/plan/model.c) to the output of surefft-survey.

    python3 bench/fit_model.py survey.tsv [more.tsv ...] > src/plan/weights.inc

The ranking of one task's designs matters most, so each task gets a free factor. That is held near
1, since routes are compared by the times themselves. Designs that are fast, or that are predicted to be, count most. How much slower than the fastest
measured design the model's choice is goes to standard error.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Floats = NDArray[np.float64]

# Where each resource's terms start, as in resource_starts.
RESOURCES = (0, 9, 12, 17, 25, 36)
MEASURED_COLUMN = 5
FIRST_TERM_COLUMN = 7


def predict(terms: Floats, weights: Floats) -> Floats:
    loads = [terms[:, a:b] @ weights[a:b] for a, b in zip(RESOURCES, RESOURCES[1:], strict=False)]
    return np.asarray(np.cbrt(np.sum(np.power(loads, 3), axis=0)))


def fit(terms: Floats, measured: Floats, tasks: NDArray[np.intp], start: Floats) -> Floats:
    def over_best(times: Floats) -> Floats:
        best = np.array([times[tasks == index].min() for index in range(tasks.max() + 1)])
        return np.asarray(times / best[tasks])

    def residuals(weights: Floats, importance: Floats) -> Floats:
        error = np.log(predict(terms, weights) / measured)
        factors = np.bincount(tasks, error * importance) / np.bincount(tasks, importance)
        return np.asarray((error - 0.6 * factors[tasks]) * importance)

    weights = start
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
    names, tasks = np.unique([" ".join(row[:2]) for row in rows], return_inverse=True)
    measured = np.array([float(row[MEASURED_COLUMN]) for row in rows])
    terms = np.array([row[FIRST_TERM_COLUMN:-1] for row in rows], dtype=np.float64)
    # Each term starts with a small, equal share of a sweep; the bytes themselves with all of it.
    start = 0.1 / terms.mean(axis=0)
    start[RESOURCES[3]] = 1
    weights = fit(terms, measured, tasks, start)

    predicted = predict(terms, weights)
    losses = []
    for index, name in enumerate(names):
        times = measured[tasks == index]
        chosen = times[predicted[tasks == index].argmin()]
        losses.append(chosen / times.min())
        expected = predicted[tasks == index].min()
        print(f"{name}\t{expected:.3f}\t{chosen:.3f}\t{times.min():.3f}", file=sys.stderr)
    print(f"mean loss {np.mean(losses):.3f}, worst {max(losses):.3f}", file=sys.stderr)
    print("/* Written by bench/fit_model.py. */")
    print("\n".join(f"{weight:.4g}," for weight in np.round(weights, 6)))


if __name__ == "__main__":
    main()
