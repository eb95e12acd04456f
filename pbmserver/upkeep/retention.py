"""Prunes what is no longer needed, a little at a time."""

from datetime import datetime

from pbmserver import times
from pbmserver.core import held
from pbmserver.core.office import Office
from pbmserver.schedule import HOUR
from pbmserver.upkeep.unreachable import QUIET_SPELL

ROWS_A_PASS = 2000


def prune(office: Office, keep_letters: str | None) -> None:
    store, now = office.store, office.now
    last = store.mark("pruned")
    if last and abs(now - datetime.fromisoformat(last)) < HOUR:
        return
    store.forgetting.prune_held(now - held.KEPT_FOR)
    store.forgetting.prune_counts(now - QUIET_SPELL)
    if keep_letters is not None:
        before = now - times.length(keep_letters)
        letters = store.forgetting.prune_letters(before, ROWS_A_PASS)
        if ROWS_A_PASS in (letters, store.forgetting.prune_mail(before, ROWS_A_PASS)):
            return  # The next pass goes on.
    store.set_mark("pruned", now.isoformat())
