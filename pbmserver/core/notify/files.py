"""A player's files, as letters, turns and mails refer to them. The store has their contents."""

from collections.abc import Iterable

from pydantic import BaseModel, Field

from pbmserver.mail.limits import MB
from pbmserver.mail.outgoing.compose import Attachment, attachment

MAX_FILES = 10
MAX_BYTES = 10 * MB
"""Both are for one letter, and for one seat's turn."""
MAIL_BYTES = 14 * MB
"""In base64 this stays under the 20 MB that the strictest of the big providers accepts."""


class StoredFile(BaseModel):
    id: str
    name: str
    type: str
    size: int

    @property
    def attachment(self) -> Attachment:
        return {**attachment(self.name, self.type, b""), "stored": self.id, "size": self.size}


class LetterFiles(BaseModel):
    """What came with one letter."""

    taken: list[StoredFile] = Field(default_factory=list)
    refused: list[tuple[str, str]] = Field(default_factory=list)
    """Each is a name, and the reason as templates/phrases/files.txt knows it."""

    def __bool__(self) -> bool:
        return bool(self.taken or self.refused)


def by_mail(files: Iterable[StoredFile]) -> list[list[StoredFile]]:
    """Share files out among as few mails as will carry them, in order. There is at least one."""
    mails: list[list[StoredFile]] = [[]]
    for file in files:
        if sum(each.size for each in mails[-1]) + file.size > MAIL_BYTES:
            mails.append([])
        mails[-1].append(file)
    return mails
