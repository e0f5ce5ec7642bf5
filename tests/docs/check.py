"""Check the manual: its C samples compile as C and as C++, its whole programs run, and its links resolve.

A sample with a main() is a whole program, and must print the page's next `text` block. Any other is the
body of a function, which may use what assumed.h declares.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
WARNINGS = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
# A build may lack these, and names them with --without.
OPTIONAL_HEADERS = {"cuda": "<cuda", "mpi": "mpi.h>"}


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if re.match(r"\w+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            yield f"{page}: the link {link} leads nowhere"


def compile_errors(source: str, options: argparse.Namespace) -> Iterator[str]:
    includes = [f"-I{ROOT}", f"-I{ROOT}/api/include", *(f"-isystem{path}" for path in options.include)]
    for compiler in ([options.cc, "-xc", "-std=c99"], [options.cxx, "-xc++", "-std=c++11"]):
        command = [*compiler, *WARNINGS, *includes, "-DOMPI_SKIP_MPICXX", "-fsyntax-only", "-"]
        result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        if result.returncode:
            yield f"as {compiler[2]}:\n{result.stderr}"


def program_errors(source: str, expected: str | None, options: argparse.Namespace) -> Iterator[str]:
    yield from compile_errors(source, options)
    library = options.library.resolve()
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/program"
        link = ["-xnone", str(library), f"-Wl,-rpath,{library.parent}", "-o", program]
        command = [options.cc, f"-I{ROOT}/api/include", "-xc", "-", *link]
        if subprocess.run(command, input=source, text=True, check=False).returncode:
            yield "the program cannot be built"
            return
        environment = {**os.environ, "RESLA_BACKEND": "host"}
        result = subprocess.run([program], env=environment, capture_output=True, text=True, check=False)
    if result.returncode or result.stdout != expected:
        yield f"status {result.returncode} and {result.stdout + result.stderr!r}; expected {expected!r}"


def broken_samples(page: Path, options: argparse.Namespace) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    blocks = list(FENCED.finditer(text))
    for index, block in enumerate(blocks):
        if block[1] != "c":
            continue
        code, line = block[2], text.count("\n", 0, block.start(2)) + 1
        includes = "\n".join(INCLUDE.findall(code))
        origin = f'#line {line} "{page}"\n'
        if any(OPTIONAL_HEADERS[name] in includes for name in options.without):
            print(f"{page}:{line}: skipped, since this build lacks its header")
            continue
        if "int main(" in code:
            expected = next((later[2] for later in blocks[index:] if later[1] == "text"), None)
            errors = program_errors(origin + code, expected, options)
        else:
            body = origin + INCLUDE.sub("", code)
            source = f'#include "tests/docs/assumed.h"\n{includes}\nvoid sample(void) {{\n{body}}}\n'
            errors = compile_errors(source, options)
        yield from (f"{page}:{line}: {error}" for error in errors)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libresla.so")
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cxx", default="c++")
    parser.add_argument("--include", action="append", default=[], help="a folder of CUDA's or MPI's headers")
    parser.add_argument("--without", action="append", default=[], choices=OPTIONAL_HEADERS)
    options = parser.parse_args()
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
    errors = [error for page in pages for error in (*broken_links(page), *broken_samples(page, options))]
    print("\n".join(errors) or f"{len(pages)} pages are in order")
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main())
