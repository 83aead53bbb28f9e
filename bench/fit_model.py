"""Fits the weights of the GPU cost model (src/device/gpu/terms.h) to the output of surefft-survey.

    python3 bench/fit_model.py survey.tsv [more.tsv ...]

The ranking of one task's designs matters most, so each task gets a free factor. That is held near
1, since routes are compared by the times themselves. Designs that are fast, or that are predicted
to be, count most. Standard output says how much slower the model's choice is than the best design.

It rewrites src/device/gpu/weights.inc. Many terms rise and fall together, so the new weights are
held near the old: otherwise one term would take another's weight, and with it designs that nobody
timed.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Floats = NDArray[np.float64]

# Where each resource's terms start, as in resource_starts.
RESOURCES = (0, 9, 12, 17, 26, 37)
WEIGHTS = Path(__file__).parents[1] / "src/device/gpu/weights.inc"
INERTIA = 5.0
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
        moved = INERTIA * (weights - start) * terms.mean(axis=0)
        return np.concatenate([(error - 0.6 * factors[tasks]) * importance, moved])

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
    names, tasks = np.unique([" ".join(row[:2]) for row in rows], return_inverse=True)
    measured = np.array([float(row[MEASURED_COLUMN]) for row in rows])
    terms = np.array([row[FIRST_TERM_COLUMN:-1] for row in rows], dtype=np.float64)
    start = np.array([line.rstrip(",") for line in WEIGHTS.read_text().splitlines()[1:]], float)
    weights = fit(terms, measured, tasks, start)

    predicted = predict(terms, weights)
    losses = []
    for index, name in enumerate(names):
        times = measured[tasks == index]
        chosen = times[predicted[tasks == index].argmin()]
        losses.append(chosen / times.min())
        expected = predicted[tasks == index].min()
        print(f"{name}\t{expected:.3f}\t{chosen:.3f}\t{times.min():.3f}")
    print(f"mean loss {np.mean(losses):.3f}, worst {max(losses):.3f}")
    values = "".join(f"{weight:.4g},\n" for weight in np.round(weights, 6))
    WEIGHTS.write_text(f"/* Written by bench/fit_model.py. */\n{values}")


if __name__ == "__main__":
    main()
