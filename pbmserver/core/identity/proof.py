"""Who wrote a letter, and whether that is proven. docs/player/identity.md has the threat model."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Protocol, TypeVar

from pbmserver.core.identity import keys, passwords
from pbmserver.core.identity.accounts import Account
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase
from pbmserver.mail.auth.dkim import Verdict

A = TypeVar("A", bound=Account)

_SIGNATURE_DOUBTS = {Verdict.FAILED: "broken", Verdict.UNKNOWN: "unchecked"}


@dataclass(frozen=True)
class SignOn:
    game: str
    role: str = ""
    """A seat's name or initial, or one of the judges' marks: M, O, ? or %."""
    password: str = ""


@dataclass(frozen=True)
class Evidence:
    """What a letter offers as proof of its writer."""

    sender: str
    arrived: datetime
    key: str
    shared_key: bool
    signature: Verdict
    signon: SignOn | None
    waited: bool
    """If the signature is unknown, the letter has waited for DNS as long as it may."""


class Directory(Protocol[A]):
    """The accounts of one game, or of the club."""

    name: str
    phrases: str
    """The file in templates/phrases that words its notes about keys and passwords."""
    trusts_sender: bool
    hides_names: bool

    def live_keys(self, account: A) -> range:
        """Return the serials of the keys that prove a letter now: phases of a game, or days of the club."""

    def find(self, address: str) -> A | None: ...

    def accounts(self) -> list[A]: ...

    def in_role(self, role: str) -> list[A]:
        """Return those whom a SIGNON line names by this role."""

    def save(self, account: A) -> None: ...

    def tell(self, account: A, phrase: Phrase, rank: Rank = Rank.NOTICE) -> None: ...


@dataclass
class Identity(Generic[A]):
    account: A | None
    """None for a stranger."""
    proof: str | None = None
    key_serial: int | None = None
    """The serial of the writer's key that the letter was sent to."""
    doubt: str = "no_key"
    """Why there is no proof."""
    key_owner: A | None = None
    """The other person whose key the letter was sent to. That key has been replaced."""
    former_key_owner: A | None = None
    """Likewise, for a key that an earlier letter of this kind caused to be replaced."""
    refusal: Phrase | None = None
    notes: list[Phrase] = field(default_factory=list)

    @property
    def proven(self) -> bool:
        return self.proof is not None and self.refusal is None


def identify(directory: Directory[A], evidence: Evidence) -> Identity[A]:
    account = directory.find(evidence.sender)
    who = Identity(account)
    who.key_serial = _serial(directory, account, evidence) if account else None
    if directory.trusts_sender:
        who.proof = "sender"
    elif evidence.signature is Verdict.PROVEN:
        who.proof = "dkim"
        if account and not account.writing_from(evidence.sender).signs:
            account.writing_from(evidence.sender).signs = True
            directory.save(account)
    elif account and _has_live_key(directory, account, evidence):
        if _key_is_enough(account, evidence):
            who.proof = "key"
        else:
            who.doubt = _SIGNATURE_DOUBTS.get(evidence.signature, "unsigned")
    elif who.key_serial is not None:
        who.doubt = "old_key"
    elif evidence.signature is Verdict.UNKNOWN:
        who.doubt = "unchecked"
    if evidence.key:
        _replace_leaked_key(directory, evidence, who)
    if evidence.signon and (evidence.signon.role or evidence.signon.password):
        _sign_on(directory, evidence, evidence.signon, who)
    return who


def needs_dns(directory: Directory[A], account: A, evidence: Evidence) -> bool:
    """Say whether the letter's proof hangs on a signature that could not be checked. Changes nothing."""
    if evidence.signature is not Verdict.UNKNOWN or directory.trusts_sender:
        return False
    if _has_live_key(directory, account, evidence):
        return not _key_is_enough(account, evidence)
    return not (account.password and evidence.signon and evidence.signon.password)


def _key_is_enough(account: Account, evidence: Evidence) -> bool:
    used = account.writing_from(evidence.sender)
    if not used.signs or used.signature_breaks:
        return True
    if evidence.signature is Verdict.UNKNOWN:
        return evidence.waited
    # Such a signature shows who wrote the letter, and the key shows that it is for us.
    return evidence.signature is Verdict.UNADDRESSED


def _serial(directory: Directory[A], account: A, evidence: Evidence) -> int | None:
    return keys.serial_of(account, evidence.key, directory.live_keys(account)[-1])


def _has_live_key(directory: Directory[A], account: A, evidence: Evidence) -> bool:
    return _serial(directory, account, evidence) in directory.live_keys(account)


def _replace_leaked_key(directory: Directory[A], evidence: Evidence, who: Identity[A]) -> None:
    if who.account and who.key_serial is not None:
        if evidence.shared_key and _has_live_key(directory, who.account, evidence):
            who.account.replace_keys()
            directory.save(who.account)
            who.notes.append(Phrase(f"{directory.phrases}.key_was_shared"))
        return
    for owner in directory.accounts():
        if _has_live_key(directory, owner, evidence):
            owner.replace_exposed_keys()
            directory.save(owner)
            who.key_owner = owner
        elif keys.was_exposed(owner, evidence.key, directory.live_keys(owner)[-1]):
            who.former_key_owner = owner


def _sign_on(directory: Directory[A], evidence: Evidence, signon: SignOn, who: Identity[A]) -> None:
    own, phrases = who.account, directory.phrases
    claimed = directory.in_role(signon.role) if signon.role else []
    if own and (own in claimed or not signon.role):
        claimed = [own]
    for account in claimed if signon.password else ():
        locked_until = account.next_guess
        accepted = passwords.try_password(account, signon.password, evidence.arrived)
        directory.save(account)
        if accepted:
            if account is not own:
                who.key_serial = None
                who.notes = [Phrase("letters.came_from", sender=evidence.sender)]
            who.account, who.proof = account, "password"
            return
        if account.next_guess != locked_until:
            phrase = Phrase(f"{phrases}.password_locked", until=account.next_guess)
            directory.tell(account, phrase, Rank.UNPROVEN)
    if own is None or own not in claimed:
        # The words are the same whatever was wrong, so that a guesser learns nothing.
        who.refusal = Phrase(f"{phrases}.signon_failed", game=directory.name)
    elif signon.password:
        who.notes.append(Phrase("letters.wrong_password" if own.password else "letters.no_password"))
