"""Sphinx's settings. The reference is written from the built package before each run."""

import sys
from pathlib import Path

import hip

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE), str(HERE.parent)]

import reference_pages  # noqa: E402
import support_page  # noqa: E402

from codegen.files import write_if_changed  # noqa: E402

reference_pages.write(HERE / "reference" / "generated")
write_if_changed(HERE / "reference" / "generated" / "back-ends.md", support_page.page())

project = "hip-bindings"
release = hip.__version__
extensions = ["myst_parser"]
myst_heading_anchors = 3
toc_object_entries = False
html_theme = "furo"
html_title = project
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_css_files = ["manual.css"]
