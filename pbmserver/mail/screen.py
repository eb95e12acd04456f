"""Recognise mail that no person sent, which must never be answered or obeyed (RFC 3834)."""

import email
import re

from pbmserver.mail import headers, limits
from pbmserver.mail.lines import is_notation
from pbmserver.mail.mime import Part

AUTO_REPLY, BOUNCE, LIST_MAIL, READ_RECEIPT, NULL_SENDER = (
    "auto-reply",
    "bounce",
    "list mail",
    "read receipt",
    "null sender",
)

_LIST_HEADERS = ("list-id", "list-post", "list-unsubscribe", "mailing-list", "x-mailing-list")
_AUTO_HEADERS = (
    "x-autoreply",
    "x-autorespond",
    "x-autoresponder",
    "x-auto-reply",
    "x-autoreply-from",
    "x-mail-autoreply",
    "x-vacation",
    "x-fc-machinegenerated",
)
_DAEMON = re.compile(r"(?:mailer[-_.]?daemon|mail[-_.]daemon)(?:@|$)")
_NO_REPLY = re.compile(r"(?:no[-_.]?reply|do[-_.]?not[-_.]?reply)[@+-]")
_TAG = re.compile(r"(?:\[(?!auto)[^\]]{1,30}\] ?|\*+spam\*+ ?){0,3}[\[(*]{0,3}")

# Subjects that only a program writes.
_SURELY_AUTO = re.compile(
    r"(?:auto(?:matic|mated|matische?|matisk[t]?|matisch)?[ -]?(?:reply|response|answer|antwort|antwoord|svar)"
    r"|auto(?= ?:)|out of (?:the )?office auto[ -]?reply|réponse automatique|respuesta automática"
    r"|resposta automática|risposta automatica|automaattinen vastaus|odpowiedź automatyczna|autoodpowiedź"
    r"|automatyczna odpowiedź|automatická odpově?e?ď|automatikus válasz|răspuns automat|otomatik yanıt"
    r"|автоматический ответ|автоответ|автоматична відповідь|αυτόματη απάντηση|自動応答|自動返信|自动回复|自动答复"
    r"|自動回覆|자동 ?(?:회신|응답)|תשובה אוטומטית|מענה אוטומטי|رد تلقائي|balasan otomatis|trả lời tự động"
    r"|abwesenheitsnotiz|abwesenheitsnachricht|autoresponder|autorespuesta)"
    r"(?: ?[:：\])*]| [-–] | ?\(|$| (?:from|von|de|re|to)\b)"
)
# Subjects that a player might write too, above early orders.
_PERHAPS = {
    AUTO_REPLY: re.compile(
        r"(?:(?:i am |i'm |[\w .'-]{1,40} is )?(?:out[ -]of[ -](?:the[ -])?office|on (?:vacation|holiday|leave))"
        r"(?: (?:reply|notice|notification|message|alert))?|ooo|away(?: from (?:my |the )?(?:office|mail|desk))?"
        r"|(?:vacation|holiday|absence)(?: (?:reply|message|notice|response))?|abwesend|abwesenheit"
        r"|außer haus|nicht im büro|absente?(?: du bureau)?|(?:message|notification) d['’]absence"
        r"|fuera de (?:la )?oficina|ausente|fuori (?:sede|ufficio)|assente|fora do escritório|afwezig(?:heid\w*)?"
        r"|niet aanwezig|frånvaro|fravær|ikke til stede|poissa|nieobecność|poza biurem|mimo kancelář|不在\w*)"
        r"(?: ?[:：\]).!]| [-–] | ?\(|$| re:| until\b)"
    ),
    READ_RECEIPT: re.compile(
        r"(?:read|not read|delivered|gelesen|nicht gelesen|lu|non lu|leído|letto|lida|gelezen|läst|przeczytane"
        r"|прочитано|開封済み|已读|(?:read|return) receipt(?: \(\w+\))?|accusé de (?:réception|lecture)"
        r"|lesebestätigung|empfangsbestätigung)(?: ?[:：]| - )"
    ),
    BOUNCE: re.compile(
        r"undeliver(?:able|ed)\b|(?:mail |message )?delivery (?:status notif|fail|has failed|delayed|report)"
        r"|returned mail|failure notice|mail system error|(?:message|mail) (?:not delivered|undeliverable)"
        r"|warning: (?:message|could not send)|delayed mail|unzustellbar|non remis|no se puede entregar"
        r"|non recapitabile|onbestelbaar|não é possível entregar|配信不能|не удается доставить|系统退信"
    ),
}
_SAYS_SO = re.compile(
    r"^\W*(?:this is an auto(?:matic|mated|matically generated|-generated)?[ -]?(?:reply|response|message)"
    r"|this (?:message|e-?mail|reply) (?:was|is|has been) (?:automatically generated|\w+ automatically)"
    r"|ceci est une? \w+ automatique|dies ist eine automatisch)",
    re.I | re.M,
)


def by_headers(letter: Part, sender: str, subject: str, envelope_from: str | None) -> str | None:
    report = letter.parameters.get("report-type", "").lower()
    if letter.type == "multipart/report":
        return READ_RECEIPT if "disposition" in report else BOUNCE
    daemon = _DAEMON.match(sender or letter.get("from").lower().strip("<>"))
    if daemon or "x-failed-recipients" in letter.fields:
        return BOUNCE
    precedence = {value.lower() for value in letter.all("precedence") + letter.all("x-precedence")}
    title = _title(subject)
    if reason := _auto_reply(letter, precedence, title):
        return BOUNCE if _PERHAPS[BOUNCE].match(title) else reason
    if precedence & {"list", "bulk", "junk"} or any(name in letter.fields for name in _LIST_HEADERS):
        return LIST_MAIL
    # The envelope outranks Return-Path, which only its last server should have written.
    paths = letter.all("return-path")[:1] if envelope_from is None else [envelope_from]
    null = any(not path.strip("<> ") for path in paths)
    if (null or sender.startswith("postmaster@")) and _PERHAPS[BOUNCE].match(title):
        return BOUNCE
    return NULL_SENDER if null else AUTO_REPLY if _NO_REPLY.match(sender) else None


def _auto_reply(letter: Part, precedence: set[str], title: str) -> str | None:
    submitted = {re.split(r"[\s;(]", value.lower())[0] for value in letter.all("auto-submitted")}
    flags = {value.lower() for name in _AUTO_HEADERS for value in letter.all(name)}
    marked = submitted - {"no", ""} or flags - {"no", "false"} or precedence & {"auto_reply", "auto-reply"}
    return AUTO_REPLY if marked or _SURELY_AUTO.match(title) else None


def by_wording(subject: str, text: str, is_reply: bool) -> str | None:
    """For programs that set no header. The doubt goes to a letter that holds moves."""
    title = _title(subject)
    for reason, pattern in _PERHAPS.items():
        if match := pattern.match(title):
            # A program puts its words before the subject that it answers.
            rest = title[match.end() :].lstrip(" :")
            answers = rest.startswith(("[", "re:")) or (is_reply and rest and match[0].endswith(":"))
            if answers or reason == BOUNCE or not _has_moves(text):
                return reason
    return AUTO_REPLY if _SAYS_SO.search(text[:2000]) and not _has_moves(text) else None


def _title(subject: str) -> str:
    title = subject[:300].lower()
    tag = _TAG.match(title)
    return title[tag.end() :] if tag else title


def _has_moves(text: str) -> bool:
    pieces = re.split(r"\n|[:;,.] ", text[:5000])
    return any(map(is_notation, pieces)) or bool(re.search(r"\b(?:orders|moves)\b", text[:5000], re.I))


def failed_recipients(letter: Part) -> tuple[str, ...]:
    """Those to whom a bounce says that delivery has failed for good."""
    from flufl.bounce import scan_message

    try:
        # The report comes first, and what follows it is our own mail coming back.
        found = scan_message(email.message_from_bytes(letter.raw[letter.start :][: limits.FIELD_BYTES * 2]))
        named = sorted(name.decode("utf-8", "replace") for name in found if name)
    except Exception:  # Its detectors assume well-formed mail, and fail in many ways on the rest.
        named = []
    return headers.addresses(named + letter.all("x-failed-recipients"))
