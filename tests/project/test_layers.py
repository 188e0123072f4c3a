"""The files that core.pyx includes are layers: each uses only what the files before it define."""

import re

from codegen.files import ROOT

FOLDER = ROOT / "hip" / "_runtime"
_DEFINITION = re.compile(r"^(?:cp?def|def|ctypedef) (?:[\w *]*?[ *])?(\w+) ?(?:\(|:|=|$)", re.M)
_COMMENT_OR_STRING = re.compile(r'""".*?"""|#[^\n]*|"[^"\n]*"', re.S)


def test_no_included_file_uses_a_later_one():
    names = re.findall(r'^include "(.*)"', (FOLDER / "core.pyx").read_text(), re.M)
    assert sorted(names) == sorted(str(path.relative_to(FOLDER)) for path in FOLDER.rglob("*.pxi"))
    code = {name: _COMMENT_OR_STRING.sub("", (FOLDER / name).read_text()) for name in names}
    declared = set(re.findall(r"\w+", (FOLDER / "core.pxd").read_text()))
    definitions = {name: set(_DEFINITION.findall(text)) - declared for name, text in code.items()}
    assert {"Function", "view_of", "PARAMS"} <= set().union(*definitions.values())
    found = []
    for index, name in enumerate(names):
        # A global is called, or has a capital letter. Other words may be local variables.
        used = set(re.findall(r"(?<![\w.])(?<!def )(\w+(?=\()|[A-Z]\w+)", code[name])) - definitions[name]
        methods = set(re.findall(r"^    cp?def .*?(\w+)\(", code[name], re.M))
        found += [(name, word) for later in names[index + 1 :] for word in (used - methods) & definitions[later]]
    assert found == []
