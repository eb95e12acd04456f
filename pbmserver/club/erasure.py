"""What erasing a person needs of the club, beyond deleting the records under their address."""

from pbmserver.club.context import ClubContext
from pbmserver.club.records import Contact, Entry
from pbmserver.core.context import Context


def forget(context: Context, address: str) -> None:
    club = ClubContext(context)
    if (person := club.find(address)) is None:
        return
    for contact in (contact for contact in club.records.all(Contact) if person.id in contact.people):
        club.records.delete(contact)
    for entry in club.records.all(Entry):
        kept = [name for name in entry.opponents if name.casefold() != person.called.casefold()]
        if kept != entry.opponents:
            club.records.put(entry.model_copy(update={"opponents": kept}))
    # Our copies of the issues and replies that went to others hold their words, always beside their name.
    context.store.erasure.prune_mail_naming(person.called)
