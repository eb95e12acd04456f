"""One folder of the site, with a manifest of the files in it that we wrote."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pbmserver.ruleset import Json

MANIFEST = ".published.json"
_FILE_NAME = re.compile(r"\w[\w.-]*")


class SiteError(Exception):
    """The message names the file or the game, and the fix."""


class Page(NamedTuple):
    stamp: str
    """A hash that changes whenever the contents might."""
    make: Callable[[], bytes]


def stamp(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:16]


class Folder:
    """A web server may serve the manifest too, so it must hold nothing that the pages may not show."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.note: Json = {}
        """The `note` that was passed to the last `replace`."""
        self._stamp = ""
        self._files: dict[str, str] = {}
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError):
            manifest = json.loads((path / MANIFEST).read_bytes())
            self._files = {
                name: mark for name, mark in dict(manifest["files"]).items() if _FILE_NAME.fullmatch(name)
            }
            self._stamp, self.note = manifest["stamp"], manifest["note"]

    def is_current(self, folder_stamp: str) -> bool:
        return self._stamp == folder_stamp and self._files.keys() <= set(os.listdir(self.path))

    def claim(self, names: Iterable[str]) -> None:
        """List files in the manifest before writing them, so that they are known as ours after a crash."""
        new = [name for name in names if name not in self._files]
        for path in (self.path / name for name in new):
            if os.path.lexists(path):
                fix = "Move it away, or publish to another folder."
                raise SiteError(f"{path}: pbmserver did not write this, and will not replace it. {fix}")
        if new:
            self.path.mkdir(parents=True, exist_ok=True)
            self._files |= dict.fromkeys(new, "")
            self._save("")

    def add(self, pages: Mapping[str, Page]) -> None:
        """Write, in this order, the pages that are missing or out of date."""
        self.claim(pages)
        due = [n for n, page in pages.items() if self._files[n] != page.stamp or not (self.path / n).exists()]
        if not due:
            return
        self._files |= dict.fromkeys(due, "")
        self._save("")
        try:
            for name in due:
                self._write(name, pages[name].make())
                self._files[name] = pages[name].stamp
        finally:
            self._save("")

    def replace(self, pages: Mapping[str, Page], folder_stamp: str = "", note: Json | None = None) -> None:
        """Write these pages, and delete our other files. `is_current` will compare with `folder_stamp`."""
        self.add(pages)
        for name in self._files.keys() - pages.keys():
            (self.path / name).unlink(missing_ok=True)
            del self._files[name]
        self.note = note or {}
        self._save(folder_stamp)

    def withdraw(self) -> None:
        """Delete our files, and the folder too if that empties it."""
        if self._files:
            self.replace({})
            (self.path / MANIFEST).unlink()
            with suppress(OSError):
                self.path.rmdir()

    def _save(self, folder_stamp: str) -> None:
        self._stamp = folder_stamp
        self._write(
            MANIFEST, json.dumps({"stamp": folder_stamp, "note": self.note, "files": self._files}).encode()
        )

    def _write(self, name: str, data: bytes) -> None:
        path = self.path / name
        if path.is_file() and path.read_bytes() == data:
            return
        draft = self.path / ".pbmserver.draft"
        draft.write_bytes(data)
        draft.replace(path)
