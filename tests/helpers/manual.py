"""The pages of the manual, whose examples the tests run."""

import re

from tests.helpers.paths import ROOT

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}


def page(name):
    (text,) = (text for path, text in PAGES.items() if path.stem == name and path.parent != ROOT)
    return text


def blocks(kind, *pages):
    text = "\n".join(text for path, text in PAGES.items() if not pages or path.stem in pages)
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", text)


def tabled_commands(name):
    cells = re.findall(r"(?m)^\| (`[A-Z]{3}.*?) \|", page(name))
    return [command for cell in cells for command in re.findall("`(.*?)`", cell)]
