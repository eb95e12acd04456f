"""Outlook's compressed RTF."""

import struct

from pbmserver.mail import limits
from pbmserver.mail.mime import richtext

HEADER = bytes(8) + b"LZFu" + bytes(4)
PRESET_BYTES = 207  # what the window holds at the start


def reference(position, length):
    return struct.pack(">H", (PRESET_BYTES + position) % 4096 << 4 | length - 2)


def repeats(groups):
    """One "x", then references that repeat it 17 times each, then the end mark. Also the unpacked size."""
    tokens = [b"x", *(reference(17 * n, 17) for n in range(8 * groups - 2))]
    size = 1 + 17 * (len(tokens) - 1)
    tokens.append(reference(size, 2))
    flags = [b"\xfe", *[b"\xff"] * (groups - 1)]
    return HEADER + b"".join(flag + b"".join(tokens[8 * n : 8 * n + 8]) for n, flag in enumerate(flags)), size


def test_repeats_are_unpacked_across_the_end_of_the_window():
    packed, size = repeats(100)
    assert richtext.unpack(packed) == b"x" * size


def test_truncated_text_gives_nothing():
    assert richtext.unpack(repeats(100)[0][:-2]) == b""


def test_text_that_unpacks_past_the_limit_gives_nothing():
    packed, size = repeats(limits.BODY_BYTES // 130)
    assert size > limits.BODY_BYTES
    assert richtext.unpack(packed) == b""
