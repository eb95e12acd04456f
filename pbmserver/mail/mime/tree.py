"""A parsed letter, with the letters attached to it or wrapped in an S/MIME signature."""

from dataclasses import dataclass, field

from pbmserver.mail import limits
from pbmserver.mail.mime import smime
from pbmserver.mail.mime.parts import Part, Splitter, head


@dataclass(repr=False)
class Tree:
    raw: bytes
    """The bytes as they came. `top.raw` differs if they were UTF-16 or had only CR for line ends."""
    top: Part
    _splitter: Splitter
    _inner: dict[int, "Tree | None"] = field(default_factory=dict)

    def inner(self, part: Part) -> "Tree | None":
        """The letter inside one of this tree's parts, if there is one. It is parsed on first use."""
        if part.start not in self._inner:
            content = None
            if part.is_attached_letter:
                content = part.content
            elif smime.is_smime(part):
                content = smime.signed_content(part.content)
            tree = None if content is None else _parse(content, self._splitter, part.depth + 1)
            self._inner[part.start] = tree
        return self._inner[part.start]


def parse(raw: bytes) -> Tree:
    """Parse any bytes. A part that passes a limit has a `refusal`, and is not split further."""
    return _parse(raw, Splitter(), 0)


def _parse(raw: bytes, splitter: Splitter, depth: int) -> Tree:
    top = head(raw)
    # Nothing reads the body of an oversized letter.
    if min(len(raw), len(top.raw)) <= limits.MESSAGE_BYTES:
        splitter.split(top, depth)
    return Tree(raw, top, splitter)
