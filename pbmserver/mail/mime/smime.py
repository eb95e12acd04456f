"""The letter inside an opaque S/MIME signature (smime.p7m)."""

from pbmserver.mail.mime.parts import Part

# RFC 5652: the object identifiers of signed data, and of the content that it carries.
_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")
_CONTENT = bytes.fromhex("06092a864886f70d010701")
# X.690: the tags around that content.
_EXPLICIT, _CHUNKED_OCTETS, _OCTETS = 0xA0, 0x24, 0x04
_MAX_CHUNKS = 100_000


def is_smime(part: Part) -> bool:
    return part.type.endswith("pkcs7-mime") or part.filename.lower() == "smime.p7m"


def signed_content(data: bytes) -> bytes | None:
    """Return the signed MIME part, or None if it is encrypted. The signature is not checked."""
    # `cryptography` cannot return signed content, and asn1crypto cannot be bounded: it takes quadratic
    # time over a long tag (seconds for 100 KB), while a real signed letter may have many megabytes.
    at = data.find(_CONTENT, 0, 400)
    if _SIGNED_DATA not in data[:30] or at < 0:
        return None
    at += len(_CONTENT)
    chunks: list[bytes] = []
    while (
        at + 2 <= len(data)
        and data[at] in (_EXPLICIT, _CHUNKED_OCTETS, _OCTETS)
        and len(chunks) < _MAX_CHUNKS
    ):
        tag, size = data[at], data[at + 1]
        at += 2
        if size >= 0x80:
            size, at = int.from_bytes(data[at : at + size - 0x80]), at + size - 0x80
        if tag == _OCTETS:
            chunks.append(data[at : at + size])
            at += size
        elif chunks or at > 500:
            break  # the certificates
    return b"".join(chunks) or None
