"""Runs Octave, Quantum ESPRESSO and BART on FFTW and on the drop-in, for results and times.

usage: fftw_programs.py SUREFFT [ROUNDS]

SUREFFT is the path of the command. Debian's packages are octave, quantum-espresso with
quantum-espresso-data, and bart; a program that is missing is left out. Each runs on one thread, the
two libraries take turns, and the least processor time of a whole run counts.
"""

import ctypes
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A wave packet in a harmonic well, by the split-step method.
OCTAVE = """
fftw("threads", 1);
n = 96; x = (-n/2:n/2-1) * 16 / n; k = ifftshift(-n/2:n/2-1) * 2 * pi / 16;
[a, b, c] = ndgrid(x); psi = exp(-((a - 1).^2 + b.^2 + c.^2) / 2);
well = exp(-0.005i * (a.^2 + b.^2 + c.^2));
[a, b, c] = ndgrid(k); drift = exp(-0.005i * (a.^2 + b.^2 + c.^2));
for step = 1:30
  psi = ifftn(fftn(psi) .* drift); psi .*= well;
end
printf("%.17g\\n", real(psi(:, n/2, n/2)), imag(psi(:, n/2, n/2)));
"""

# The ground state of silicon, with a high cutoff so that the grids are large.
ESPRESSO = """
&control pseudo_dir = '/usr/share/espresso/pseudo', disk_io = 'none' /
&system ibrav = 2, celldm(1) = 10.2, nat = 2, ntyp = 1, ecutwfc = 120 /
&electrons conv_thr = 1e-10, startingwfc = 'atomic' /
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
2 2 2 1 1 1
"""

# A radial scan with eight coils, which is then reconstructed by iterating.
BART_SCAN = ("traj -r -x 192 -y 201 spokes", "phantom -k -s 8 -t spokes scan")


class Program(NamedTuple):
    command: list[str]
    result: Callable[[str], NDArray[np.generic]]  # from what it has printed
    tolerance: float


PROGRAMS = {
    "Octave": Program(
        ["octave-cli", "--norc", "wave.m"], lambda text: np.array(text.split(), float), 1e-12
    ),
    "Quantum ESPRESSO": Program(
        ["pw.x", "-in", "silicon.in"],
        lambda text: np.array(re.findall(r"^!.*= *(\S+) Ry", text, re.MULTILINE), float),
        1e-9,
    ),
    "BART": Program(
        ["bart", "nufft", "-i", "-t", "-m", "60", "-l", "1", "spokes", "scan", "image"],
        lambda _: np.fromfile("image.cfl", np.complex64),
        1e-3,
    ),
}


def run(command: list[str]) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def compare(name: str, program: Program, launcher: list[str], rounds: int) -> bool:
    times: tuple[list[float], list[float]] = [], []
    results = []
    for turn in range(2 * rounds):
        seconds, text = run((launcher if turn % 2 else []) + program.command)
        times[turn % 2].append(seconds)
        results.append(np.asarray(program.result(text), complex))
    theirs, ours = map(min, times)
    difference = float(np.linalg.norm(results[1] - results[0]) / np.linalg.norm(results[0]))
    print(f"{name:18}{theirs:8.2f}{ours:9.2f}{theirs / ours:7.2f}{difference:12.1e}", flush=True)
    return difference <= program.tolerance


def main(command: str, rounds: str = "3") -> bool:
    launcher = [str(Path(command).resolve()), "run", "--fftw", "--"]
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    version = ctypes.c_char.in_dll(ctypes.CDLL("libfftw3.so.3"), "fftw_version")
    print("# peer:", ctypes.string_at(ctypes.addressof(version)).decode())
    print(f"{'Seconds':18}{'FFTW':>8}{'drop-in':>9}{'ratio':>7}{'difference':>12}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("wave.m").write_text(OCTAVE, encoding="ascii")
        Path("silicon.in").write_text(ESPRESSO, encoding="ascii")
        for words in BART_SCAN if shutil.which("bart") else ():
            run(["bart", *words.split()])
        present = {name: each for name, each in PROGRAMS.items() if shutil.which(each.command[0])}
        agree = [compare(name, each, launcher, int(rounds)) for name, each in present.items()]
    return bool(agree) and all(agree)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    sys.exit(0 if main(*sys.argv[1:]) else 1)
