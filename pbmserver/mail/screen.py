"""Recognise mail that no person sent, which must never be answered or obeyed (RFC 3834)."""

import email
import logging
import re

from pbmserver.mail import headers
from pbmserver.mail.lines import tells_a_move
from pbmserver.mail.mime import Part
from pbmserver.mail.phrases import any_of

AUTO_REPLY = "auto-reply"
BOUNCE = "bounce"
LIST_MAIL = "list mail"
READ_RECEIPT = "read receipt"
NULL_SENDER = "null sender"

_REPORT_BYTES = 64 * 1024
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
    any_of(r"""
    auto(?:matic|mated|matische?|matiskt?)?[ -]?(?:reply|response|answer|antwort|antwoord|svar)|auto(?= ?:)
    out of (?:the )?office auto[ -]?reply|réponse automatique|res(?:puesta|posta) automática|autoresponder
    risposta automatica|automaattinen vastaus|odpowiedź automatyczna|autoodpowiedź|automatyczna odpowiedź
    automatická odpov[ěe]ď|automatikus válasz|răspuns automat|otomatik yanıt|autorespuesta|автоответ
    автоматический ответ|автоматична відповідь|αυτόματη απάντηση|自動応答|自動返信|自动回复|自动答复|自動回覆
    자동 ?(?:회신|응답)|תשובה אוטומטית|מענה אוטומטי|رد تلقائي|balasan otomatis|trả lời tự động
    abwesenheits(?:notiz|nachricht|meldung)|automatski odgovor|samodejni odgovor|automaatvastus
    automatinis atsakymas|automātiskā atbilde|автоматичен отговор|resposta automàtica|ตอบกลับอัตโนมัติ
    """)
    + r"(?: ?[:：\])*]| [-–] (?:re:|\[)| ?\(|$| (?:from|von|de|re|to)\b)"
)
_AWAY = any_of(r"""
    (?:i am |i'm |[\w .'-]{1,40} is )?out[ -]of[ -](?:the[ -])?office(?: (?:reply|noti\w+|message|alert))?
    (?:i am |i'm )?on (?:vacation|holiday|(?:annual |parental )?leave)|ooo|abwesend|abwesenheit|außer haus
    away(?: from (?:my |the )?(?:office|e?-?mail|desk))?|nicht im büro|absente?(?: du bureau)?|ausente
    (?:vacation|holiday|absence)(?: (?:reply|message|notice|response|auto-?reply))?|assente|niet aanwezig
    (?:message|notification) d['’]absence|fuera de (?:la )?oficina|fuori (?:sede|ufficio)|afwezig(?:heid\w*)?
    auto(?:matic|mated)?[ -]?re(?:ply|sponse)|[\w ./-]{1,40} (?:ist außer haus|est absente?|ist abwesend)
    fora do escritório|frånvaro|fravær|ikke til stede|poissa|nieobecność|poza biurem|mimo kancelář|不在\w*
    """)
_AWAY_IN_THE_SUBJECT = re.compile(rf"[(\[]{_AWAY}[)\]]|[-–] {_AWAY}$")
# Subjects that a player might write too, above early orders.
_PERHAPS = {
    AUTO_REPLY: re.compile(_AWAY + r"(?= ?[:：\]).!(]| [-–] |$| re:| until\b| from\b| \d)"),
    READ_RECEIPT: re.compile(
        any_of(r"""
        read|not read|delivered|gelesen|nicht gelesen|lu|non lu|leído|letto|lida|gelezen|läst|przeczytane
        прочитано|開封済み|已读|(?:read|return) receipt(?: \(\w+\))?|accusé de (?:réception|lecture)
        lesebestätigung|empfangsbestätigung
        """)
        + "(?= ?[:：]| - )"
    ),
    BOUNCE: re.compile(
        any_of(r"""
        undeliver(?:able|ed)\b|(?:mail |message )?delivery (?:status notif|fail|has failed|delayed|report)
        returned mail|failure notice|mail system error|(?:message|mail) (?:not delivered|undeliverable)
        warning: (?:message|could not send)|delayed mail|unzustellbar|non remis|no se puede entregar
        non recapitabile|onbestelbaar|não é possível entregar|配信不能|не удается доставить|系统退信
        """)
    ),
}
_SERVER_TALK = re.compile(
    r"\w@\w|\b[45]\d\d\b|\b(?:recipients?|mailbox|host|returned|original message)\b", re.I
)
_VAGUE = re.compile(
    r"(?:i am |i'm )?(?:on )?(?:vacation|holiday|absence|away)(?! (?:reply|auto|response|from))"
)
_NOTICE = re.compile(
    r"\b(?:back on|my return|automat|limited access|will (?:reply|respond|answer|get back)|the office)", re.I
)
_PLAYER_TALK = re.compile(r"\b(?:my orders|my moves|army|fleet)\b", re.I)
_ASKS_FOR_TIME = re.compile(r"\b(?:deadline|extend|an extension)\b|^set ", re.I | re.M)
_SAYS_SO = re.compile(
    r"^\W*(?:this is an auto(?:matic|mated|matically generated|-generated)?[ -]?(?:reply|response|message)"
    r"|this (?:message|e-?mail|reply) (?:was|is|has been) (?:automatically generated|\w+ automatically)"
    r"|thanks?(?: you)? for your (?:e-?mail|message)\W+i am (?:currently )?(?:out of|away|on leave)"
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
        if (match := pattern.match(title)) and (
            _is_a_programs(title, title[match.end() :], text, is_reply)
            or (reason == BOUNCE and _SERVER_TALK.search(text))
        ):
            return reason
    says_so = _AWAY_IN_THE_SUBJECT.search(title) or _SAYS_SO.search(text[:2000])
    return AUTO_REPLY if says_so and not _is_from_a_player(text) else None


def _is_a_programs(title: str, rest: str, text: str, is_reply: bool) -> bool:
    """A program puts its words before the subject that it answers, `rest`, and may repeat our whole mail."""
    labels = ":" in rest[:2]
    answers = rest.lstrip(" :：-–)]").startswith(("[", "re:"))
    answers = answers or (is_reply and labels and not re.search(r"\b(?:my|early|inside)\b", rest))
    if not _VAGUE.match(title):
        return answers or not _is_from_a_player(text, may_ask=not labels)
    is_notice = bool(_NOTICE.search(text[:300])) and not _PLAYER_TALK.search(text[:300])
    return (is_notice and answers) or ((is_notice or answers) and not _is_from_a_player(text))


def _title(subject: str) -> str:
    title = subject[:300].lower()
    tag = _TAG.match(title)
    return title[tag.end() :] if tag else title


def _is_from_a_player(text: str, may_ask: bool = True) -> bool:
    """Whether the text gives moves or, failing that, asks for time."""
    text = text[:5000]
    moves = any(map(tells_a_move, text.split("\n"))) or _PLAYER_TALK.search(text)
    return bool(moves or (may_ask and _ASKS_FOR_TIME.search(text)))


def failed_recipients(letter: Part) -> tuple[str, ...]:
    """Those to whom a bounce says that delivery has failed for good."""
    from flufl.bounce import scan_message

    logging.getLogger("flufl.bounce").setLevel(logging.CRITICAL)  # It logs a traceback for any odd bounce.
    # The report comes first, and what follows it is our own mail coming back.
    report = letter.raw[letter.start : letter.start + _REPORT_BYTES].decode("ascii", "ignore")
    try:
        found = scan_message(email.message_from_string(report))
        named = sorted(name.decode("utf-8", "replace") for name in found if name)
    except Exception:  # Its detectors assume well-formed mail, and fail in many ways on the rest.
        named = []
    return headers.addresses(named + letter.all("x-failed-recipients"))
