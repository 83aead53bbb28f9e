"""`surefft tune`. The file's syntax and the choice of plans are tested in tests/tune."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import COMMAND, DEVICE, ROOT, surefft

SAMPLE = ROOT / "tests/tune/version-1.txt"
OWN = Path("own.txt")
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="only a GPU's plans are measured")


@pytest.fixture(autouse=True)
def _own_file(monkeypatch):
    monkeypatch.setenv("SUREFFT_TUNING", str(OWN))


@pytest.mark.emulator
@needs_gpu
def test_a_result_moves_to_another_machine():
    printed = surefft("tune", "18", "--device", DEVICE, "--export", "shared.txt")
    usual, tuned = re.search(r"18  default (\S+) ms  tuned (\S+) ms", printed).groups()
    assert 0 < float(tuned) <= float(usual)
    assert Path("shared.txt").read_text() == OWN.read_text()
    OWN.unlink()
    assert "tuned" not in surefft("plan", "18", "--device", DEVICE)
    surefft("tune", "--import", "shared.txt")
    assert f"tuned: measured at {tuned} ms" in surefft("plan", "18", "--device", DEVICE)
    assert surefft("tune", "18", "--device", DEVICE) == printed


@pytest.mark.emulator
@needs_gpu
def test_a_result_that_cannot_be_saved_is_still_exported():
    Path("own.txt.lock").mkdir()
    words = ["tune", "18", "--device", DEVICE, "--export", "rescued.txt"]
    assert "cannot write the tuning file own.txt" in surefft(*words, status=1)
    assert "problem c2c:f32:18\n" in Path("rescued.txt").read_text()


@pytest.mark.emulator
@needs_gpu
def test_the_children_of_a_list_are_tuned():
    words = ["2x18:axes=1", "--device", f"{DEVICE},{DEVICE}"]
    assert "share is tuned" in surefft("tune", *words)
    assert "tuned: measured at" in surefft("plan", *words)


def test_standard_streams():
    surefft("tune", "--import", "-", input=SAMPLE.read_bytes())
    assert "problem " in OWN.read_text()
    assert surefft("tune", "--export", "-") == OWN.read_text()


@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1", "link"])
def test_an_export_to_a_descriptor_keeps_what_others_write(name, mode):
    OWN.write_text(SAMPLE.read_text())
    Path("link").symlink_to("/dev/stdout")
    with open("all.txt", mode) as stream:
        print("# before", file=stream, flush=True)
        subprocess.run([COMMAND, "tune", "--export", name], stdout=stream, check=True)
        print("# after", file=stream)
    assert Path("all.txt").read_text() == f"# before\n{SAMPLE.read_text()}# after\n"


def test_the_cpu_has_nothing_to_measure():
    assert "18  not measured" in surefft("tune", "18", "--device", "cpu")
    assert not OWN.exists()


def test_import_and_export_take_pipes():
    surefft("tune", "--import", "/dev/stdin", input=SAMPLE.read_bytes())
    assert surefft("tune", "--export", "/dev/stdout") == SAMPLE.read_text()


def test_a_damaged_import_stops_everything():
    Path("cut.txt").write_text(SAMPLE.read_text().removesuffix("end\n"))
    said = surefft("tune", "--import", "cut.txt", "--export", "out.txt", status=1)
    assert re.search(r"cut.txt, line \d+: the file is cut short", said)
    assert not OWN.exists()
    assert not Path("out.txt").exists()


def test_a_damaged_own_file_is_reported_and_kept():
    OWN.write_text("notes\n")
    assert "own.txt, line 1" in surefft("tune", "18", "--device", "cpu", status=1)
    assert OWN.read_text() == "notes\n"


@pytest.mark.parametrize(("words", "cause"), [([], "needs a token"), (["18", "8y8"], '"8y8"')])
def test_usage(words, cause):
    assert cause in surefft("tune", *words, status=2)
