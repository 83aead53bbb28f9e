"""Fits the weights of the GPU cost model (src/plan/model.c) to the output of surefft-survey.

    python3 bench/fit_model.py survey.tsv [more.tsv ...] > src/plan/weights.inc

Only the ranking within a pass matters to the planner, so each pass gets a free factor, held near 1.
Recipes that are fast, or that are predicted to be, count most. How much slower than the fastest
measured recipe the model's choice is goes to standard error.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Floats = NDArray[np.float64]

# Where each resource's terms start, as in resource_starts.
RESOURCES = (0, 7, 12, 18, 24)
MEASURED_COLUMN = 5
FIRST_TERM_COLUMN = 7


def predict(terms: Floats, weights: Floats) -> Floats:
    loads = [terms[:, a:b] @ weights[a:b] for a, b in zip(RESOURCES, RESOURCES[1:], strict=False)]
    return np.asarray(np.cbrt(np.sum(np.power(loads, 3), axis=0)))


def fit(terms: Floats, measured: Floats, passes: NDArray[np.intp], start: Floats) -> Floats:
    def over_best(times: Floats) -> Floats:
        best = np.array([times[passes == index].min() for index in range(passes.max() + 1)])
        return np.asarray(times / best[passes])

    def residuals(weights: Floats, importance: Floats) -> Floats:
        error = np.log(predict(terms, weights) / measured)
        factors = np.bincount(passes, error * importance) / np.bincount(passes, importance)
        return np.asarray((error - 0.75 * factors[passes]) * importance)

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
            f_scale=0.05,
        ).x
    return weights


def main() -> None:
    rows = [
        line.split("\t") for path in sys.argv[1:] for line in Path(path).read_text().splitlines()
    ]
    names, passes = np.unique([row[0] for row in rows], return_inverse=True)
    measured = np.array([float(row[MEASURED_COLUMN]) for row in rows])
    terms = np.array([row[FIRST_TERM_COLUMN:] for row in rows], dtype=np.float64)
    # Each term starts with a small, equal share of a sweep; the bytes themselves with all of it.
    start = 0.15 / terms.mean(axis=0)
    start[RESOURCES[2]] = 1
    weights = fit(terms, measured, passes, start)

    predicted = predict(terms, weights)
    losses = []
    for index, name in enumerate(names):
        times = measured[passes == index]
        chosen = times[predicted[passes == index].argmin()]
        losses.append(chosen / times.min())
        print(f"{name}\t{chosen:.3f}\t{times.min():.3f}", file=sys.stderr)
    print(f"mean loss {np.mean(losses):.3f}, worst {max(losses):.3f}", file=sys.stderr)
    print("/* Written by bench/fit_model.py. */")
    print("\n".join(f"{weight:.4g}," for weight in np.round(weights, 6)))


if __name__ == "__main__":
    main()
