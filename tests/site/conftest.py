import pytest

from pbmserver import site


class Archive:
    """Publishes a server's web site, and reads its files."""

    def __init__(self, club):
        self.club, self.folder = club, club.folder / "www"

    def publish(self):
        return site.publish(self.club.load_config(games=False), self.folder, self.club.clock)

    def page(self, name="index", game="heron"):
        return (self.folder / "games" / game / f"{name}.html").read_text(encoding="utf-8")

    def files(self):
        return [path for path in sorted(self.folder.rglob("*")) if path.is_file()]

    def versions(self):
        return {
            path: (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in self.files()
            if path.suffix != ".lock"
        }

    def everything(self):
        return "\n".join(path.read_text(encoding="utf-8") for path in self.files() if path.suffix != ".png")


@pytest.fixture
def archive(club):
    return Archive(club)
