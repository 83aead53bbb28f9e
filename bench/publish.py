"""Turns the output of surefft-bench on a GPU into the tables and plot of docs/performance/gpu.md.

    python3 bench/publish.py suite.tsv [more.tsv ...] [--peers peers.tsv]

The page must have the lines <!-- gpu-summary --> and <!-- /gpu-summary -->, and likewise for
gpu-cases. What is between them is replaced, and the plot goes to speed.svg beside the page. A case
that was wrong, or that cuFFT did not run, is listed as such and has no ratio. Needs matplotlib.
"""

from __future__ import annotations

import argparse
import csv
import io
import math
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

Row = dict[str, str]

PAGE = Path(__file__).resolve().parent.parent / "docs" / "performance" / "gpu.md"
PROBLEM = ("kind", "precision", "shape", "batch")
FIGURES = ("ms", "peer_ms", "sweeps", "workspace_mb", "peer_workspace_mb", "error", "bound")
MEANINGS = {
    "volumes": "large real volumes",
    "awkward": "large prime factors",
    "smooth": "small prime factors",
    "pow2": "powers of two",
    "latency": "small problems",
    "everyday": "arrays of 0.5 to 70 MB",
    "random": "random shapes",
    "random-everyday": "random shapes of 1 to 60 MB",
}

# The plot has no background, and these show on both white and nearly black.
INK, WIN, LOSS = "#768390", "#2f81f7", "#e5534b"


@dataclass(frozen=True)
class Case:
    group: str
    problem: tuple[str, ...]
    in_place: bool
    right: bool
    figures: dict[str, float]  # NaN where unknown

    @property
    def ratio(self) -> float:
        return self.figures["peer_ms"] / self.figures["ms"] if self.right else math.nan

    @property
    def name(self) -> str:
        kind, precision, shape, _ = self.problem
        lengths = shape.replace("x", "\N{MULTIPLICATION SIGN}")
        placement = "" if self.in_place else ", out of place"
        return f"{lengths} {'real' if kind == 'r2c' else 'complex'} {precision}{placement}"


def read_rows(path: Path, columns: tuple[str, ...]) -> list[Row]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    kept = [line for line in lines if line.strip() and not line.startswith("#")]
    reader = csv.DictReader(kept, delimiter="\t")
    rows = list(reader)
    missing = [column for column in columns if column not in (reader.fieldnames or [])]
    if missing or not rows:
        raise ValueError(f"{path} has no " + (f"column {missing[0]}" if missing else "cases"))
    if any(None in row.values() for row in rows):
        raise ValueError(f"{path} has a line with too few columns; was its run cut short?")
    return rows


def read_cases(path: Path) -> list[Case]:
    return [
        Case(
            row["group"],
            tuple(row[column] for column in PROBLEM),
            row.get("placement") != "out-of-place",
            row["ok"] == "yes",
            {column: float(row[column] or "nan") for column in FIGURES},
        )
        for row in read_rows(path, ("group", *PROBLEM, *FIGURES, "ok"))
    ]


def read_machine(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig")
    found = re.search(r"^# surefft .* on cuda:\d+: (.*) \(.*\n# peer: (cuFFT [\d.]+)", text, re.M)
    if not found:
        raise ValueError(f"{path} is not the output of surefft-bench on a GPU, beside cuFFT")
    return f"{found[1]}, against {found[2]}"


def read_vkfft(path: Path) -> dict[tuple[str, ...], str]:
    rows = read_rows(path, (*PROBLEM, "vkfft_sweeps"))
    return {tuple(row[column] for column in PROBLEM): row["vkfft_sweeps"] for row in rows}


def ratios_by_group(cases: list[Case]) -> dict[str, list[float]]:
    return {
        group: [case.ratio for case in cases if case.group == group and not math.isnan(case.ratio)]
        for group in dict.fromkeys(case.group for case in cases)
    }


def is_loss(ratio: float) -> bool:
    """A ratio that prints as 1.00 is a tie."""
    return round(ratio, 2) < 1


def number(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, form)


def table(rows: list[dict[str, str]], text_columns: int) -> str:
    rule = "|" + "---|" * text_columns + "--:|" * (len(rows[0]) - text_columns)
    head, *body = ("| " + " | ".join(cells) + " |" for cells in [rows[0], *map(dict.values, rows)])
    return "\n".join([head, rule, *body])


def summary(cases: list[Case], machine: str) -> str:
    errors = [case.figures["error"] / case.figures["bound"] for case in cases if case.right]
    worst = math.ceil(100 * max(errors)) / 100
    rows = [
        {
            "Group": f"`{group}`" + (f": {MEANINGS[group]}" if group in MEANINGS else ""),
            "Cases compared": str(len(ratios)),
            "Ratio, geometric mean": f"{geometric_mean(ratios):.2f}" if ratios else "",
            "Lowest": number(min(ratios, default=math.nan), ".2f"),
            "Losses": str(sum(map(is_loss, ratios))),
        }
        for group, ratios in ratios_by_group(cases).items()
    ]
    return (
        f"{machine}. Of {len(cases)} cases, {len(errors)} are right, "
        f"with errors of at most {worst:.2f} of the bound.\n\n{table(rows, 1)}"
    )


def case_row(case: Case, vkfft: dict[tuple[str, ...], str]) -> Row:
    ratio = f"**{case.ratio:.2f}**" if is_loss(case.ratio) else number(case.ratio, ".2f")
    # The peers' file was measured in place.
    vkfft_sweeps = vkfft.get(case.problem, "") if case.in_place else ""
    return {
        "Group": case.group,
        "Shape": case.name,
        "Batch": case.problem[-1],
        "surefft, ms": number(case.figures["ms"], ".3g"),
        "cuFFT, ms": number(case.figures["peer_ms"], ".3g"),
        "Ratio": (ratio or "no cuFFT") if case.right else "**failed**",
        "Sweeps": number(case.figures["sweeps"], ".2f"),
        **({"VkFFT's": vkfft_sweeps} if vkfft else {}),
        "Workspace, MB": number(case.figures["workspace_mb"], ".2f"),
        "cuFFT's, MB": number(case.figures["peer_workspace_mb"], ".0f"),
    }


def replace_section(page: str, name: str, text: str) -> str:
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = page.partition(opening)
    _, found, after = rest.partition(closing)
    if not found:
        raise ValueError(f"the page needs the line {opening}, and after it {closing}")
    return f"{before}{opening}\n\n{text}\n\n{closing}{after}"


def draw(groups: dict[str, list[float]], machine: str) -> str:
    import matplotlib.pyplot as plt  # type: ignore[import-not-found, unused-ignore]

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "surefft"})
    figure, axes = plt.subplots(figsize=(8, 1.1 + 0.5 * len(groups)), layout="constrained")
    for row, ratios in enumerate(groups.values()):
        # Within a group, cases climb in order of their ratio, so that none hides another.
        dots = [
            (x, row + 0.35 - 0.7 * (i + 0.5) / len(ratios)) for i, x in enumerate(sorted(ratios))
        ]
        for lost, colour, marker in ((False, WIN, "o"), (True, LOSS, "v")):
            chosen = [dot for dot in dots if is_loss(dot[0]) == lost]
            label = ("slower" if lost else "as fast or faster") if row == 0 else None
            xs, ys = [x for x, _ in chosen], [y for _, y in chosen]
            axes.plot(xs, ys, marker, color=colour, markersize=4, label=label)
        axes.axhline(row + 0.5, color=INK, alpha=0.25, linewidth=0.8)
        mean = geometric_mean(ratios)
        label = "geometric mean" if row == 0 else None
        axes.plot([mean, mean], [row - 0.4, row + 0.4], color=INK, linewidth=2, label=label)
    every = [ratio for ratios in groups.values() for ratio in ratios]
    low, high = min(0.55, *every) / 1.15, max(2, *every) * 1.15
    ticks = [2.0**k for k in range(math.ceil(math.log2(low)), math.floor(math.log2(high)) + 1)]
    axes.axvspan(low, 1, color=LOSS, alpha=0.08, linewidth=0)
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.set(xscale="log", xlim=(low, high), ylim=(len(groups) - 0.5, -0.5))
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    names = [f"{group}  {geometric_mean(ratios):.2f}" for group, ratios in groups.items()]
    axes.set_yticks(range(len(groups)), names)
    axes.minorticks_off()
    axes.tick_params(colors=INK, left=False)
    axes.set_xlabel(f"cuFFT's time over surefft's ({machine})", color=INK)
    axes.set_frame_on(False)
    axes.grid(axis="x", color=INK, alpha=0.25)
    figure.legend(loc="outside upper center", ncols=3, frameon=False, labelcolor=INK)
    picture = io.StringIO()
    figure.savefig(
        picture, format="svg", transparent=True, metadata={"Date": None, "Creator": None}
    )
    return picture.getvalue()


def publish(results: list[Path], peers: Path | None, page_path: Path) -> None:
    machine, *others = sorted({read_machine(path) for path in results})
    if others:
        raise ValueError(f"the results are of different machines: {machine}; {others[0]}")
    cases = [case for path in results for case in read_cases(path)]
    if len({(case.group, case.problem, case.in_place) for case in cases}) < len(cases):
        raise ValueError("a case appears twice; give one run of each suite")
    groups = {group: ratios for group, ratios in ratios_by_group(cases).items() if ratios}
    if not groups:
        raise ValueError("no case was both right and run by cuFFT")
    vkfft = read_vkfft(peers) if peers else {}
    page = page_path.read_text(encoding="utf-8")
    page = replace_section(page, "gpu-summary", summary(cases, machine))
    page = replace_section(page, "gpu-cases", table([case_row(case, vkfft) for case in cases], 2))
    page_path.with_name("speed.svg").write_text(draw(groups, machine), encoding="utf-8")
    page_path.write_text(page, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, nargs="+", help="output of surefft-bench")
    parser.add_argument("--peers", type=Path, help="a suite with a further column vkfft_sweeps")
    parser.add_argument(
        "--page", type=Path, default=PAGE, help="instead of docs/performance/gpu.md"
    )
    arguments = parser.parse_args()
    try:
        publish(arguments.results, arguments.peers, arguments.page)
    except (OSError, ValueError) as error:
        sys.exit(f"publish.py: {error}")


if __name__ == "__main__":
    main()
