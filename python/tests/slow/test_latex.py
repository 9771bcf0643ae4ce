"""Every example's LaTeX compiles on an ordinary page, and no line runs over its margin."""

import re
import subprocess

import appell
import pytest
from models import EXAMPLES

PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath}\n\\begin{document}\n"
LONGEST_FOR_ALL_METHODS = 20_000


def overfull_lines(body, folder):
    (folder / "page.tex").write_text(PREAMBLE + body + "\\end{document}\n", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "page.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    assert result.returncode == 0, result.stdout[-1500:]
    return re.findall(r"Overfull \\hbox.*", result.stdout)


def test_a_line_that_is_too_long_is_found(tmp_path):
    assert overfull_lines("\\begin{align*}" + "x + " * 60 + "x\\end{align*}", tmp_path)


@pytest.mark.filterwarnings("ignore::appell.ModelWarning")
@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.mech")), ids=lambda path: str(path.relative_to(EXAMPLES)))
def test_an_example(path, tmp_path):
    model = appell.load(path)
    body = model.derive().to_latex()
    if len(body) < LONGEST_FOR_ALL_METHODS:
        for method in [*appell.methods(), *model.check().transforms]:
            body += model.derive(method, steps=True).to_latex()
    assert overfull_lines(body, tmp_path) == []
