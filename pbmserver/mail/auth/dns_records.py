"""The DNS records that a judge with a domain of its own needs."""

import re
from collections.abc import Callable, Iterator

from pbmserver.mail.auth.dkim import DnsTrouble
from pbmserver.mail.auth.signing import Signer

Lookup = Callable[[str, str], list[str]]
"""The records of a type at a name. May raise `DnsTrouble`."""


def system_lookup(name: str, kind: str) -> list[str]:
    import dns.exception
    import dns.resolver

    try:
        answer = dns.resolver.resolve(name + ".", kind, lifetime=10)
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []
    except (dns.exception.DNSException, OSError) as error:
        raise DnsTrouble(f"no answer for {name}") from error
    return [b"".join(r.strings).decode(errors="replace") if kind == "TXT" else r.to_text() for r in answer]


def wanted(signer: Signer) -> dict[str, str]:
    """Each record as a line of a zone file."""
    domain, key = signer.domain, f"v=DKIM1; k=rsa; p={signer.public_key}"
    pieces = " ".join(f'"{key[at : at + 255]}"' for at in range(0, len(key), 255))  # RFC 1035 3.3
    return {
        "MX": f"{domain}. MX 10 {domain}.",
        "SPF": f'{domain}. TXT "v=spf1 mx ~all"',
        "DKIM": f"{signer.selector}._domainkey.{domain}. TXT {pieces}",
        "DMARC": f'_dmarc.{domain}. TXT "v=DMARC1; p=quarantine"',
    }


def faults(signer: Signer, lookup: Lookup) -> Iterator[tuple[str, str | None]]:
    """Yield each record's title, and what is wrong with it."""
    domain = signer.domain

    def texts(name: str, start: str) -> list[str]:
        return [text for text in lookup(name, "TXT") if text.lower().startswith(start)]

    def has_key() -> bool:
        published = lookup(f"{signer.selector}._domainkey.{domain}", "TXT")
        return [f"p={signer.public_key}" in re.sub(r"\s", "", text).split(";") for text in published] == [
            True
        ]

    def has_policy() -> bool:
        labels = domain.split(".")  # A parent's policy covers its subdomains.
        return any(texts("_dmarc." + ".".join(labels[at:]), "v=dmarc1") for at in range(len(labels) - 1))

    tests: dict[str, Callable[[], bool]] = {
        "MX": lambda: any(record.split()[-1] != "." for record in lookup(domain, "MX")),
        "SPF": lambda: len(texts(domain, "v=spf1")) == 1,
        "DKIM": has_key,
        "DMARC": has_policy,
    }
    for title, line in wanted(signer).items():
        try:
            yield title, None if tests[title]() else f"missing, different or doubled. Publish: {line}"
        except DnsTrouble as trouble:
            yield title, f"{trouble}. Try again."
