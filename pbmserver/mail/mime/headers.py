"""The values of headers: encoded words, parameters, addresses and message ids."""

import binascii
import email.utils
import re
from collections.abc import Iterable

from pbmserver.mail.mime import charsets

_WORD = re.compile(r"=\?([^?\s*]{1,40})(?:\*[\w-]{1,20})?\?([bq])\?([^?]*)\?=", re.I)
_NOT_BASE64 = bytes(
    set(range(256)) - set(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=")
)
_TOKEN = re.compile(
    r"""=\?[^?\s]{1,40}\?[bqBQ]\?[^?<>@]*\?= | "(?:[^"\\]|\\.)*+"? | <[^<>]*+>
    | \((?:[^()\\]|\\.|\([^()]*+\))*+\) | (?:\\[()]|[^\s"<(,;:])++ | \S""",
    re.X,
)
_ADDRESS = re.compile(r'(?:[^\s@<>(),;:"\\\[\]]+|"[^"\\\s]+")@[^\s@<>(),;:"\\]+')
_PARAMETER = re.compile(r'[;\s]([\w-]{1,40})(\*\d{0,3}\*?)?\s{0,9}=\s*(?:"((?:[^"\\]|\\.)*+)"?|([^;]*))')
_ID = re.compile(r"<[!-;=?-~]{1,900}>")
_BARE_ID = re.compile(r"[!-;=?A-~]{1,400}@[!-;=?A-~]{1,400}")


def from_base64(data: bytes, paddings: int = 10_000) -> bytes:
    """Decode what can be decoded: padding may be missing, or turn up in the middle."""
    runs = (run for run in data.translate(None, _NOT_BASE64).split(b"=", paddings) if run)
    return b"".join(_base64_run(run.replace(b"=", b"")) for run in runs)


def _base64_run(run: bytes) -> bytes:
    return binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==")


def words(value: str) -> str:
    """A header's text on one line, with its encoded words (RFC 2047) decoded."""
    if "=?" not in value and value.isascii() and value.isprintable():
        return " ".join(value.split())
    pieces: list[str] = []
    pending, charset, end = b"", "", 0
    for match in _WORD.finditer(value):
        gap = value[end : match.start()]
        # Neighbours are decoded together, as some programs cut a character in two.
        if not end or gap.strip() or match[1].lower() != charset:
            pieces += [charsets.decode(pending, charset), gap if gap.strip() else ""]
            pending = b""
        data = match[3].encode("utf-8", "replace")
        pending += from_base64(data) if match[2] in "bB" else binascii.a2b_qp(data, header=True)
        charset, end = match[1].lower(), match.end()
    if end:
        value = "".join([*pieces, charsets.decode(pending, charset), value[end:]])
    return " ".join(charsets.tidy(value).split())


def parameters(value: str) -> dict[str, str]:
    """The parameters of a Content-Type or Content-Disposition, by lower-cased name."""
    # `Message.get_params` would split the header in quadratic time, so the standard library only gets
    # the pieces of long or non-ASCII values (RFC 2231), to put in order and decode.
    found: dict[str, str] = {}
    pieces: list[tuple[str, str]] = []
    for name, star, quoted, bare in _PARAMETER.findall(value):
        text = quoted.replace('\\"', '"') or bare.strip()
        if star:
            number = "*0*" if star in ("*", "**") else star  # It cannot sort unnumbered pieces among others.
            octets = text.encode("utf-8", "replace").decode("latin-1")
            pieces.append((name.lower() + number, f'"{email.utils.quote(octets)}"'))
        else:
            found.setdefault(name.lower(), text)
    if not pieces:
        return found
    for name, joined in email.utils.decode_params([("", ""), *pieces])[1:]:
        charset, _, octets = joined if isinstance(joined, tuple) else ("", "", joined)
        found[name] = charsets.decode(email.utils.unquote(octets).encode("latin-1"), charset or "")
    return found


def mailboxes(value: str) -> list[tuple[str, str]]:
    """Each display name and lower-cased address. Addresses inside a name or a comment are ignored."""
    found: list[tuple[str, str]] = []
    name: list[str] = []  # Kept across a comma, to allow an unquoted `Smith, J <j@example.org>`.
    item: list[str] = []
    has_address = False
    for token in [*_TOKEN.findall(value), ","]:
        has_address = "@" in token or (has_address and token not in ",;")
        if token == ":" and not has_address:
            name, item = [], []  # the title of a group
        elif token not in ",;":
            item.append(token)
        elif addresses := _addresses_among(item):
            bare = set(addresses)
            name += [word.strip('"()') for word in item if word[0] != "<" and word not in bare]
            title = words(" ".join(name).replace(" ,", ",").replace("\\", ""))
            usable = (one.lower() for one in addresses if len(one) <= 320 and one.isprintable())
            found += [(title, address) for address in usable]
            name, item = [], []
        elif item:
            name, item = [*name[-20:], *item, ","], []
    return found


def _addresses_among(tokens: list[str]) -> list[str]:
    angled = [token[1:-1].rpartition(":")[2].strip() for token in tokens if token[0] == "<"]
    return [word for word in angled or tokens if _ADDRESS.fullmatch(word)]


def addresses(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(address for value in values for _, address in mailboxes(value)))


def message_ids(value: str) -> list[str]:
    """The ids that are safe to repeat in a reply."""
    if "=?" in value and "<" not in value:
        value = words(value)  # Python's own email package encodes long ids.
    if _BARE_ID.fullmatch(value):
        return [f"<{value}>"]
    return _ID.findall(value)
