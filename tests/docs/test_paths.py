"""Paths that the manual names, and paths that lead into the manual."""

import re

from tests.helpers.manual import PAGES
from tests.helpers.paths import ROOT

DOCS = ROOT / "docs"
FOLDERS = (".ci", "deploy", "docs", "grammar", "pbmserver", "templates", "tests")


def text_files():
    """Yield the project's own files with their text, without git, which a source archive lacks."""
    at_the_top = [ROOT / name for name in ("README.md", "Makefile", "pyproject.toml")]
    for path in [*at_the_top, *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))]:
        if path.is_file() and path.suffix not in (".pyc", ".png", ".ttf"):
            yield path, path.read_text("utf-8", errors="replace")


def test_every_mention_of_a_page_or_its_picture_leads_to_a_file():
    mentions = [
        (path, name)
        for path, text in text_files()
        for name in re.findall(r"(?<![\w/-])docs/[\w/.-]+\.(?:md|png)", text)
    ]

    assert len(mentions) > 20
    assert [(path, name) for path, name in mentions if not (ROOT / name).is_file()] == []


def test_every_picture_in_the_manual_exists():
    shown = [
        path.parent / name for path, text in PAGES.items() for name in re.findall('<img src="(.*?)"', text)
    ]

    assert shown and [path for path in shown if not path.is_file()] == []


def test_every_source_path_and_module_in_the_manual_exists():
    text = "\n".join(PAGES.values())
    paths = re.findall(r"(?<![\w/.-])((?:deploy|grammar|pbmserver|templates|tests)/[\w/@.-]*[\w/])", text)
    modules = [name.replace(".", "/") + ".py" for name in re.findall(r"python -m (tests(?:\.\w+){2,})", text)]

    assert paths and modules
    assert [name for name in (*paths, *modules) if not any(ROOT.glob(name.replace("NAME", "*")))] == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    listed = {DOCS / name for name in re.findall(r"\]\(([^)#]+\.md)", PAGES[index])}

    assert listed == set(DOCS.rglob("*.md")) - {index}


def test_no_two_pages_share_a_name():
    """The other tests find a page by its name alone."""
    names = [path.stem for path in DOCS.rglob("*.md")]

    assert len(names) == len(set(names))
