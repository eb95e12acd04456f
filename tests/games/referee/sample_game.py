"""The manual's refereed game, to be played by mail."""

import email
import email.policy
import io
import json
import re
import tomllib
import zipfile

import tomli_w
from click.testing import CliRunner

from pbmserver.cli import main
from tests.helpers.manual import blocks
from tests.helpers.server import address

(_MANUAL,) = blocks("toml", "referee")
SIDES = ("Axis", "Allies")


def options():
    table = tomllib.loads(_MANUAL)["games"]["desert"]
    return {"seats": list(SIDES), "tables": table["tables"], "decks": table["decks"]}


class RefereedGame:
    def __init__(self, club):
        self.club = club

    def start(self, server="", **keys):
        table = options() | {"rules": "referee", "gm": address("gm"), "first_deadline": "2031-03-07T18:00:00"}
        table |= {"players": {side: address(side) for side in keys.get("seats", SIDES)}} | keys
        table = {key: value for key, value in table.items() if value is not None}
        self.club.configure(tomli_w.dumps({"games": {"heron": table}}), server=server)
        self.club.tick()
        return self.club

    def turn(self, **letters):
        """Have both sides write, run the deadline, and return what Axis is then told."""
        for side, text in (dict.fromkeys(SIDES, "Dig in.") | letters).items():
            self.club.reply(side, text)
        self.club.tick(self.club.deadline)
        return self.club.last("Axis")

    def export(self):
        return json.loads(self.club.cli("export", "heron").output)


def verify(export):
    return CliRunner().invoke(main, ["verify"], input=json.dumps(export), catch_exceptions=False)


def rolls(mail):
    return [int(value) for value in re.findall(r"(?m)^ +\d+\. (?:d\d+|digit) = (\d+)", mail.text)]


def hand(mail):
    return re.search(r"'s? hand: (.*?)\.", mail.words)[1].split(", ")


def calls(refereed):
    return refereed.export()["dice"]["at_once"]["calls"]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def vlog(moves):
    """A Vassal log is a zip of these three."""
    return zipped({"savedGame": f"!VCSK{moves}", "savedata": "<data/>", "moduledata": "<data/>"})


def with_files(raw, files):
    message = email.message_from_bytes(raw, policy=email.policy.default.clone(max_line_length=998))
    for name, content in files.items():
        kind = ("image", "jpeg") if name.endswith(".jpg") else ("application", "octet-stream")
        message.add_attachment(content, *kind, filename=name)
    return message.as_bytes()


def files_in(mail):
    parts = email.message_from_bytes(mail.raw).walk()
    attached = (part for part in parts if part.get_content_disposition() == "attachment")
    return {part.get_filename(): part.get_payload(decode=True) for part in attached}
