"""The drand beacon "quicknet": a public random number every three seconds, signed by its operators."""

import hashlib
import json
import re
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from urllib.request import urlopen

from py_arkworks_bls12381 import GT, G1Point, G2Point

CHAIN = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
PUBLIC_KEY = (
    "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451"
    "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a"
)
_DOMAIN = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"
_GENESIS = datetime.fromtimestamp(1692803367, UTC)
_PERIOD = timedelta(seconds=3)
_TIMEOUT_SECONDS = 5
_MAX_BYTES = 4096


class BeaconTrouble(Exception):
    """A round could not be fetched. The message says why."""


def round_after(moment: datetime) -> int:
    """Return the first round that is not yet public at this moment."""
    return max((moment - _GENESIS) // _PERIOD + 2, 1)


def published(number: int) -> datetime:
    return _GENESIS + (number - 1) * _PERIOD


def is_genuine(number: int, signature: str) -> bool:
    if not 0 < number < 2**64 or not re.fullmatch("[0-9a-f]{96}", signature):
        return False
    try:
        point = G1Point.from_compressed_bytes(bytes.fromhex(signature))
    except ValueError:
        return False
    message = G1Point.hash_to_curve(hashlib.sha256(number.to_bytes(8)).digest(), _DOMAIN)
    key = G2Point.from_compressed_bytes(bytes.fromhex(PUBLIC_KEY))
    return GT.pairing(point, G2Point()) == GT.pairing(message, key)


def randomness(signature: str) -> str:
    return hashlib.sha256(bytes.fromhex(signature)).hexdigest()


def fetch(relay: str, number: int) -> str:
    """Return a round's signature, once it has been checked. The relay is not trusted."""
    try:
        with urlopen(f"{relay}/{CHAIN}/public/{number}", timeout=_TIMEOUT_SECONDS) as answer:
            signature = str(json.loads(answer.read(_MAX_BYTES))["signature"]).lower()
    except (OSError, HTTPException) as error:
        raise BeaconTrouble(f"it did not answer ({error})") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BeaconTrouble("its answer is not a drand round") from None
    if not is_genuine(number, signature):
        raise BeaconTrouble("the signature that it gave is false")
    return signature
