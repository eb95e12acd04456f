"""Hundreds of tests begin by starting the same game, so it is started once and its files are copied."""

import re

KEPT = 32


def is_self_contained(config_bytes):
    """False if the config may depend on a mail server, on the environment or on a file in another folder."""
    return not re.search(rb"""receive|\bsend\b|login|["'](/|~|\.\.|[A-Za-z]:)""", config_bytes)


class FirstTicks:
    """The files that a server's first tick left in its folder, by config and time."""

    def __init__(self):
        self._files = {}

    def run_or_copy(self, config_path, now, tick):
        """Call `tick`, or write the files that it wrote before. The folder must hold only the config."""
        folder, text = config_path.parent, config_path.read_bytes()
        if not is_self_contained(text):
            tick()
            return
        files = self._files.pop((text, now), None)
        if files is None:
            tick()
            files = [
                (path.relative_to(folder), path.stat().st_mode, path.read_bytes() if path.is_file() else None)
                for path in sorted(folder.rglob("*"))
                if path != config_path
            ]
        else:
            for name, mode, content in files:
                if content is None:
                    (folder / name).mkdir(mode)
                else:
                    (folder / name).touch(mode)
                    (folder / name).write_bytes(content)
        self._files[text, now] = files
        if len(self._files) > KEPT:
            del self._files[next(iter(self._files))]
