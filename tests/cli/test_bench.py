"""The benchmark's suites, and the scripts that draw them and publish their results."""

import csv
import math
import subprocess
import sys
from pathlib import Path

import pytest
from harness import COMMAND, ROOT

HEADER = "group\tkind\tprecision\tshape\tbatch"
RESULTS = (
    "# surefft 1.0.0 on cuda:0: Some GPU (sm_90, 4 multiprocessors)\n# peer: cuFFT 12.0.0\n"
    f"{HEADER}\tms\tpeer_ms\tsweeps\tworkspace_mb\tpeer_workspace_mb\terror\tbound\tok\tplacement\n"
    "g\tc2c\tf32\t8x4\t1\t1\t8\t1.5\t0\t0\t1e-7\t4e-7\tyes\tin-place\n"
    "g\tc2c\tf32\t8x4\t1\t2\t1\t3\t0\t0\t1e-7\t4e-7\tyes\tout-of-place\n"
    "g\tr2c\tf32\t9\t1\t1\t100\t1\t0\t0\t1\t4e-7\tno\tin-place\n"
)
PAGE = "<!-- gpu-summary -->\nstale\n<!-- /gpu-summary -->\nkept\n<!-- gpu-cases -->\n"


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, timeout=300)


def script(name, *words):
    return run(sys.executable, ROOT / "bench" / name, *words)


def bench(suite, *words):
    Path("suite.tsv").write_text(suite)
    program = COMMAND.with_name("surefft-bench")
    return run(program, "--device", "cpu", "--suite", "suite.tsv", *words)


def rows_of(text):
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t"))


@pytest.mark.parametrize(
    ("suite", "placements"),
    [
        (f"{HEADER.title()}\tNote\ng c2c f32 4 2 7.5\n", ["in-place"]),
        ("g r2c f32 3x5 2 out-of-place\ng c2c f32 4 1\n", ["out-of-place", "in-place"]),
        (f"{HEADER}\tnote\tplacement\ng c2c f64 4 2 x out-of-place\n", ["out-of-place"]),
    ],
)
def test_cases_run_where_the_suite_places_them(suite, placements):
    rows = rows_of(bench(suite).stdout)
    assert [(row["placement"], row["ok"]) for row in rows] == [(at, "yes") for at in placements]


def test_peers_can_be_left_out():
    done = bench("g c2c f32 4 2\n", "--no-peers")
    assert "peer:" not in done.stdout
    assert [row["ok"] for row in rows_of(done.stdout)] == ["yes"]


def test_an_unknown_placement_is_refused():
    done = bench(f"{HEADER}\tplacement\ng c2c f32 4 2 outside\n")
    assert done.returncode == 2
    assert "line 2: the placement must be" in done.stderr


def time_options(case):
    program = COMMAND.with_name("surefft-bench")
    return run(program, "--device", "cpu", "--group", "options", "--case", case)


def test_a_convolution_is_timed_with_its_filter_kept_and_not():
    rows = rows_of(time_options("r2c:40x50:convolve=same:filter=3,4:inplace").stdout)
    assert [(row["filter"], row["ok"]) for row in rows] == [("kept", "yes"), ("each run", "yes")]
    assert all(0 < float(row["error"]) < float(row["bound"]) for row in rows)


@pytest.mark.parametrize(("case", "words"), [("none", "spectrogram"), ("8:inverse", "leave out")])
def test_a_case_with_options_that_cannot_be_timed_is_refused(case, words):
    done = time_options(case)
    assert done.returncode == 2
    assert words in done.stderr


def test_drawn_shapes_are_repeatable_varied_and_of_one_size():
    text = script("draw_shapes.py", "3", "200").stdout
    assert text == script("draw_shapes.py", "3", "200").stdout
    rows = rows_of(text)
    assert rows != rows_of(script("draw_shapes.py", "4", "200").stdout)
    assert len({(row["shape"].count("x"), row["kind"], row["placement"]) for row in rows}) == 12
    for row in rows:
        *outer, last = map(int, row["shape"].split("x"))
        last = last // 2 + 1 if row["kind"] == "r2c" else last
        element = 8 if row["precision"] == "f32" else 16
        assert 400e6 <= math.prod(outer) * last * int(row["batch"]) * element <= 600e6


def publish(page):
    Path("results.tsv").write_text(RESULTS)
    Path("peers.tsv").write_text(f"{HEADER}\tvkfft_sweeps\ng\tc2c\tf32\t8x4\t1\t7.77\n")
    Path("page.md").write_text(page)
    done = script("publish.py", "results.tsv", "--peers", "peers.tsv", "--page", "page.md")
    return done, Path("page.md").read_text(encoding="utf-8")


def test_publishing_shows_losses_and_leaves_wrong_cases_out_of_the_mean():
    pytest.importorskip("matplotlib")
    done, page = publish(PAGE + "<!-- /gpu-cases -->\n")
    assert done.returncode == 0, done.stderr
    for part in ("kept", "| `g` | 2 | 2.00 | 0.50 | 1 |", "**0.50**", "**failed**", "7.77"):
        assert page.count(part) == 1
    assert "stale" not in page
    assert "<svg" in Path("speed.svg").read_text(encoding="utf-8")


def test_a_page_without_its_markers_is_left_alone():
    done, page = publish(PAGE)
    assert done.returncode == 1
    assert "<!-- /gpu-cases -->" in done.stderr
    assert page == PAGE
