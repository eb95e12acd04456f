"""A fast substitute for drawing, for the many tests that never look at the maps in their mails."""

import hashlib
import io
import json

from PIL import Image

from pbmserver import rulesets
from pbmserver.ruleset import Ruleset


def draw(rules, picture):
    """Return a tiny PNG that differs whenever the picture's description does."""
    digest = hashlib.sha256(json.dumps(picture, sort_keys=True).encode()).digest()
    file = io.BytesIO()
    Image.frombytes("L", (8, 4), digest).save(file, "PNG")
    return file.getvalue()


def install(monkeypatch):
    """Patch every ruleset that draws. Child processes still draw real pictures."""
    for name in rulesets.names():
        ruleset_class = type(rulesets.find(name))
        if ruleset_class.draw is not Ruleset.draw:
            monkeypatch.setattr(ruleset_class, "draw", draw)
