"""What erasing a person needs of the club, beyond deleting the records under their address."""

from pbmserver.club.desk import Desk
from pbmserver.club.records import Contact, Entry
from pbmserver.core.office import Office


def forget(office: Office, address: str) -> None:
    desk = Desk(office)
    if (person := desk.find(address)) is None:
        return
    for contact in (contact for contact in desk.files.all(Contact) if person.id in contact.people):
        desk.files.delete(contact)
    for entry in desk.files.all(Entry):
        kept = [name for name in entry.opponents if name.casefold() != person.called.casefold()]
        if kept != entry.opponents:
            desk.files.put(entry.model_copy(update={"opponents": kept}))
    # Our copies of the issues and replies that went to others hold their words, always beside their name.
    office.store.forgetting.prune_mail_naming(person.called)
