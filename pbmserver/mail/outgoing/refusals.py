"""What a relay's refusal means: a dead address, a temporary failure, or a problem with our own account."""

import re
from enum import Enum


class Blame(Enum):
    FOR_GOOD = "this mail will never be taken"
    FOR_NOW = "this mail may be taken later"
    SLOW = "the relay hangs, or hangs up, on this recipient"
    OURS = "our account or our quota is at fault, and the address is not"


_OUR_CODES = (421, 432, 454, 530, 534, 535, 538)
_OUR_STATUS = re.compile(r"\b[45]\.(?:4\.5|1\.[78]|1\.90|7\.(?:8|9|57|60|139|23[23]|515|70[58]))\b(?!\.\d)")
_FULL_MAILBOX = re.compile(r"\b[45]\.2\.2\b|(?:mailbox|inbox|user|recipient)(?: is)? (?:full|over ?quota)")
_SURELY_OURS = re.compile(r"storedrv\.submission|\bsend(?:ing|er)(?:'s)?[ \w]{0,20} (?:limit|quota|rate)")
_OURS = re.compile(
    r"quota|rate.?limit|throttl|too many (?:mess|mail|e-?mail|conn|recip)|(?:daily|hourly|relay) limit"
    r"|(?<!size )limit (?:was |has been )?(?:exceeded|reached)|(?:exceeded|reached)(?!.*size).{0,40} limit"
    r"|authenticat|\bauth\b|\blog(?:ged)? ?in\b|relay(?:ing)? (?:access )?(?:is )?(?:denied|not)"
    r"|(?:unable|not permitted|not allowed) to relay|sender (?:address )?(?:rejected|verif)|client host"
)
_NO_SUCH_ADDRESS = re.compile(r"^5\.1\.(?:[1236]|10)\b")


def blame(code: int, text: str) -> Blame:
    """Classify a reply to RCPT or DATA. Providers use 550 for their own limits as well as dead addresses."""
    words = re.sub(r"\S+@\S+", "", text.lower())  # An address may hold any word.
    if code in _OUR_CODES or _OUR_STATUS.search(words) or _SURELY_OURS.search(words):
        return Blame.OURS
    if _FULL_MAILBOX.search(words):
        return Blame.FOR_NOW
    if _OURS.search(words) and not _NO_SUCH_ADDRESS.match(words):
        return Blame.OURS
    # A block by policy (5.7) is often lifted, and says nothing against the address.
    return Blame.FOR_GOOD if code >= 500 and not words.startswith("5.7.") else Blame.FOR_NOW
