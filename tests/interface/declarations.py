"""What a public header declares, with the compiler's own values, sizes and offsets."""

import re
import subprocess
import tempfile
from pathlib import Path

# Names that end in an underscore are private, and the version is meant to change.
PUBLIC = re.compile(r"(?!SUREFFT_VERSION_)(surefft|SUREFFT)_\w*[^_]")


def output_of(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def own_text(compiler, header):
    """After preprocessing: its macros, and its other lines, without those of what it includes."""
    pieces = re.split(r'^# \d+ "(.*)".*\n', output_of(compiler, "-E", "-dD", header), flags=re.M)
    text = "".join(body for file, body in zip(pieces[1::2], pieces[2::2]) if file == str(header))
    macros = re.findall(r"^#define (\w+)(.*)", text, re.MULTILINE)
    code = re.sub(r"^#.*|__attribute__\(\((?:[^()]|\([^()]*\))*\)\)", "", text, flags=re.M)
    return macros, " ".join(code.split()).replace("( ", "(")


def statements(code):
    """Splits at the outermost semicolons, and after the bodies of functions."""
    depth = start = 0
    for at, letter in enumerate(code):
        depth += (letter == "{") - (letter == "}")
        statement = code[start:at].strip()
        if depth == 0 and (letter == ";" or (letter == "}" and statement.startswith("static"))):
            yield statement
            start = at + 1


def without_parameter_names(text):
    return re.sub(r"\(([^(*][^()]*)\)", lambda m: re.sub(r"(?<=[ *])\w+(?=[,)])", "", m[0]), text)


def fields(body):
    """The name and type of each, where `int a, *b[2]` declares two."""
    for declaration in filter(None, (text.strip() for text in body.split(";"))):
        first, *others = re.split(r", (?![^()]*\))", without_parameter_names(declaration))
        base, first = re.fullmatch(r"((?:\w+ )+)(.*)", first).groups()
        for declarator in [first, *others]:
            name = re.search(r"\w+", declarator)[0]
            yield name, (base + declarator.replace(name, "", 1)).strip()


def facts(statement):
    """Each is a name, a format for printf, and the expressions that it takes."""
    if whole := re.fullmatch(r"typedef struct \w* ?\{(.*)\} (\w+)", statement):
        body, name = whole.groups()
        yield name, "struct of %zu bytes", f"sizeof({name})"
        for field, kind in fields(body):
            yield f"{name}.{field}", f"at %zu, {kind}", f"offsetof({name}, {field})"
    elif whole := re.fullmatch(r"(?:typedef )?enum \w* ?\{(.*)\} ?(\w*)", statement):
        body, name = whole.groups()
        if name:
            yield name, "enum of %zu bytes", f"sizeof({name})"
        for constant in re.findall(r"(?:^|,) (\w+)", body):
            yield constant, "%lld", f"(long long){constant}"
    elif whole := re.fullmatch(r"typedef ([\w ]*) (\w+)", statement):
        yield whole[2], whole[1]
    elif whole := re.fullmatch(r"(static inline )?(.*?)(\w+)(\([^{]*\))(?: \{.*)?", statement):
        inline, result, name, parameters = whole.groups()
        kind = result + without_parameter_names(parameters).replace(" ,", ",").replace(" )", ")")
        yield name, f"{'inline' if inline else 'exported'} {kind}"
    else:
        raise SystemExit(f"teach {__file__} to read: {statement}")


def declarations(compiler, header):
    """From each public name to a line that describes it."""
    macros, code = own_text(compiler, header)
    found = [
        (name, "%lld", f"(long long){name}") if re.match(r" \(*-?\d", body) else (name, "macro")
        for name, body in macros
    ]
    found += [fact for statement in statements(code) for fact in facts(statement)]
    calls = [
        f'printf("{name}: {words}\\n"{"".join(", " + value for value in values)});'
        for name, words, *values in found
        if PUBLIC.fullmatch(name.split(".")[0])
    ]
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "list.c"), Path(folder, "list")
        includes = f'#include <stddef.h>\n#include <stdio.h>\n#include "{header}"\n'
        source.write_text(f"{includes}int main(void) {{ {' '.join(calls)} }}\n")
        output_of(compiler, source, "-o", program)
        return dict(line.split(": ", 1) for line in output_of(program).splitlines())
