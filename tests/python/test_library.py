"""The ctypes declarations, with paintwire.h and a C compiler as the reference."""

import ctypes
import re
import subprocess
from pathlib import Path

from paintwire import _library

HEADER = Path(__file__).parents[2] / "client/include/paintwire.h"
# The package commits without the wait that Ctrl+C could not end, and lays out no glyphs.
UNUSED = {"commit", "fill_glyphs"}


def test_each_function_is_declared_with_as_many_arguments():
    code = re.sub(r"/\*.*?\*/", "", HEADER.read_text(), flags=re.S)
    functions = re.findall(r"\bpaintwire_(\w+)\((.*?)\);", code, re.S)
    expected = {name: 0 if rest == "void" else rest.count(",") + 1 for name, rest in functions}
    declared = {
        name: len(each.argtypes) for name, each in vars(_library.lib).items() if name[0] != "_"
    }
    assert declared == {name: count for name, count in expected.items() if name not in UNUSED}


def test_each_structure_has_the_layout_of_the_header():
    checks = [f'#include "{HEADER}"']
    for name, kind in vars(_library).items():
        if isinstance(kind, type) and hasattr(kind, "_fields_"):
            struct = "paintwire" + re.sub("[A-Z]", r"_\g<0>", name).lower()
            facts = [f"sizeof({struct}) == {ctypes.sizeof(kind)}"]
            for field, _ in kind._fields_:
                facts.append(f"offsetof({struct}, {field}) == {getattr(kind, field).offset}")
            checks += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
    assert len(checks) > 50
    compiler = ["cc", "-fsyntax-only", "-x", "c", "-"]
    subprocess.run(compiler, input="\n".join(checks), text=True, check=True)
