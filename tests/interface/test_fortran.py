"""include/surefft.f90 agrees with surefft.h, and its functions work."""

import os
import re
import shutil
from pathlib import Path

import pytest
from declarations import declarations, output_of

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
LIBRARIES = Path(os.environ["SUREFFT_BUILD"], "lib")
MODULE = INCLUDE / "surefft.f90"
STRICT = ["-std=f2008", "-pedantic", "-Wall", "-Wextra", "-Werror"]

pytestmark = pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is not installed")

# How gfortran prints the C types that are not pointers or structs. Any other is an enum.
PRINTED_AS = {"size_t": "long", "int64_t": "long", "uint32_t": "int", "int32_t": "int"}


@pytest.fixture(scope="module")
def header():
    return declarations(os.environ["CC"], INCLUDE / "surefft.h")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the compiled module, and gfortran's translation of it to C."""
    made = tmp_path_factory.mktemp("fortran")
    options = [*STRICT, "-O2", f"-J{made}", "-fc-prototypes"]
    in_c = output_of("gfortran", *options, "-c", MODULE, "-o", made / "surefft.o")
    (made / "module.h").write_text(in_c)
    return made


def run_fortran(folder, source, *arguments):
    link = [folder / "surefft.o", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lsurefft"]
    output_of("gfortran", *STRICT, "-O2", f"-I{folder}", source, *link, "-o", folder / "program")
    return output_of(folder / "program", *arguments)


def integers_in_fortran(folder, expressions, variables=()):
    lines = ["use surefft", "implicit none", *variables]
    lines += [f"print *, {expression}" for expression in expressions]
    (folder / "values.f90").write_text("\n".join([*lines, "end\n"]))
    return dict(zip(expressions, run_fortran(folder, folder / "values.f90").split(), strict=True))


def structs_of(declared):
    return {name: words.split()[2] for name, words in declared.items() if "struct of" in words}


def as_passed(kind, header):
    """A C type, without the distinctions that Fortran cannot make."""
    if "*" in kind:
        return "pointer"
    base, bracket, length = (part.strip() for part in kind.partition("["))
    base = "int" if header.get(base, "").startswith("enum") else PRINTED_AS.get(base, base)
    return base + bracket + length


def test_constants(header, folder):
    constants = {name: words for name, words in header.items() if re.fullmatch(r"-?\d+", words)}
    assert set(re.findall(r"public :: (SUREFFT_\w+)", MODULE.read_text())) == set(constants)
    assert integers_in_fortran(folder, list(constants)) == constants


def test_each_type_starts_with_its_size(header, folder):
    structs = structs_of(header)
    variables = [f"type({name}) :: a_{name}" for name in structs]
    sizes = {f"a_{name}%size": size for name, size in structs.items()}
    assert integers_in_fortran(folder, list(sizes), variables) == sizes


def test_fields(header, folder):
    """Types with the same fields in the same order have the same layout, by bind(c)."""
    in_c = (folder / "module.h").read_text()
    found = {}
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", in_c, re.DOTALL):
        fields = re.findall(r"(\w+ \(?\*?)(\w+)(\[\d+\])?", body)
        found[struct] = [(name, as_passed(kind + length, header)) for kind, name, length in fields]
    wanted = {struct: [] for struct in structs_of(header)}
    for name, words in header.items():
        struct, _, field = name.partition(".")
        if field:
            wanted[struct].append((field, as_passed(words.split(", ", 1)[1], header)))
    assert found == wanted


def test_prototypes(header, folder):
    def signature(result, parameters):
        kinds = [result, *(kind for kind in parameters if kind not in ("", "void"))]
        return [as_passed(kind, header) for kind in kinds]

    in_c = (folder / "module.h").read_text()
    found = {
        name: signature(result, [re.sub(r"\w+$", "", each) for each in parameters.split(", ")])
        for result, name, parameters in re.findall(r"^(.*)\b(surefft_\w+) \((.*)\);", in_c, re.M)
    }
    wanted = {
        name: signature(whole[1], whole[2].split(", "))
        for name, words in header.items()
        if (whole := re.fullmatch(r"(?:exported|inline) (.*)\((.*)\)", words))
    }
    assert found == wanted


def test_calls(folder):
    assert run_fortran(folder, HERE / "calls.f90", folder / "tuning.txt").strip() == "passed"
