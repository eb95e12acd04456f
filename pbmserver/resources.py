"""Where the grammars and templates are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def _folder(name: str) -> Path:
    # A wheel carries these inside the package; a checkout keeps them beside it.
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


GRAMMAR = _folder("grammar")
TEMPLATES = _folder("templates")
