"""Replies that quote the server's own mail, which lists orders ready to copy, as each program quotes it."""

import html
import re
import textwrap

import pytest

from tests.helpers.raw_mail import extracted
from tests.helpers.server import LocalServer

MINE = "A Par - Bur"
JUDGE = "PBMS <judge@judge.example.net>"
WROTE = f"On Tue, 4 Mar 2031 at 09:12, {JUDGE} wrote:"
BLOCK = f"From: {JUDGE}\nSent: 04 March 2031 09:12\nTo: france@example.org\nSubject: Results"
HTML_WROTE, HTML_BLOCK = html.escape(WROTE), html.escape(BLOCK).replace("\n", "<br>")

PLAIN_STYLES = {
    "gmail": f"{{mine}}\n\n{WROTE}\n\n{{marked}}",
    "rewrapped": f"{{mine}}\n\n{WROTE}\n{{rewrapped}}",
    "mutt": f"{WROTE}\n{{marked}}\n\n{{mine}}",
    "no-heading": "{marked}\n{mine}",
    "outlook": f"{{mine}}\n\n-----Original Message-----\n{BLOCK}\n\n{{text}}",
    "outlook-web": f"{{mine}}\n________________________________\n{BLOCK}\n\n{{text}}",
    "outlook-from-html": f"{{mine}}\n\n{BLOCK}\n\n{{spaced}}",
    "yahoo": f" {{mine}}\n    {WROTE}  \n \n {{text}}",
    "yahoo-android": f"{{mine}}\n \n  {WROTE}   {{text}}",
    "samsung": f"{{mine}}\n-------- Original message --------{BLOCK.replace(chr(10), ' ')} {{glued}}",
    "heading-deleted": "{mine}\n\n{text}",
    "unknown-heading": "{mine}\n\nYsgrifennodd PBMS:\n{text}",
    "indented": f"{{mine}}\n\n{WROTE}\n\n{{indented}}",
    "forward": f"{{mine}}\n\n---------- Forwarded message ---------\n{BLOCK}\n\n{{text}}",
}
HTML_STYLES = {
    "gmail": f'<div>{{mine}}</div><div class="gmail_quote"><div class="gmail_attr">{HTML_WROTE}</div>'
    '<blockquote class="gmail_quote">{page}</blockquote></div>',
    "apple": f'{{mine}}<blockquote type="cite">{HTML_WROTE}</blockquote>'
    '<blockquote type="cite">{document}</blockquote>',
    "thunderbird-below": f'<div class="moz-cite-prefix">{HTML_WROTE}</div>'
    '<blockquote type="cite">{page}</blockquote><p>{mine}</p>',
    "outlook-web": f'<div>{{mine}}</div><hr><div id="divRplyFwdMsg">{HTML_BLOCK}</div><div>{{page}}</div>',
    "outlook": "<p class=MsoNormal>{mine}</p><div style='border:none;border-top:solid #E1E1E1 1.0pt'>"
    f"<p class=MsoNormal>{HTML_BLOCK}</p></div>{{page}}",
    "yahoo": f'<div>{{mine}}</div><div class="yahoo_quoted"><div>{HTML_WROTE}</div>{{page}}</div>',
    "proton": f'<div>{{mine}}</div><div class="protonmail_quote">{HTML_WROTE}<br>'
    '<blockquote class="protonmail_quote" type="cite">{page}</blockquote></div>',
    "samsung": "<div>{mine}</div><div>-------- Original message --------<br>"
    f"{HTML_BLOCK}</div>{{document}}",
    "unmarked": f"<div>{{mine}}</div><div>{HTML_WROTE}</div>{{page}}",
    "heading-deleted": "<div>{mine}</div>{page}",
}


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    club = LocalServer(tmp_path_factory.mktemp("club")).start()
    mails = {"start": club.last("France"), "receipt": club.reply("France", "A Par - Gas\nA Mar - Xyz")}
    club.play(France="A Mar - Pie")
    return mails | {"results": club.last("France", "Results")}


def reply(kind, body):
    head = f"From: france@example.org\nSubject: Re: Results\nContent-Type: text/{kind}; charset=utf-8\n\n"
    return extracted((head + body).encode())


def own_words(letter):
    return letter.text.replace("Ysgrifennodd PBMS:", "").strip()


@pytest.mark.parametrize("mine", [MINE, "Thanks", ""])
@pytest.mark.parametrize("mail", ["start", "receipt", "results"])
def test_nothing_of_our_plain_text_counts(ours, mail, mine):
    text = ours[mail].text
    lines = text.splitlines()
    forms = {
        "text": text,
        "marked": "\n".join(f"> {line}" for line in lines),
        "rewrapped": "\n".join(textwrap.fill(f"> {line}", 72) for line in lines),
        "spaced": "\n\n".join(lines),
        "glued": "".join(lines),
        "indented": textwrap.indent(text, "    "),
    }
    styles = {name: style for name, style in PLAIN_STYLES.items() if mine or name != "heading-deleted"}
    read = {
        name: own_words(reply("plain", style.format(mine=mine, **forms))) for name, style in styles.items()
    }

    assert read == dict.fromkeys(styles, mine)


@pytest.mark.parametrize("mine", [MINE, "Thanks", ""])
@pytest.mark.parametrize("mail", ["start", "receipt", "results"])
def test_nothing_of_our_html_counts(ours, mail, mine):
    document = ours[mail].message.get_body(("html",)).get_content()
    forms = {"document": document, "page": re.search(r"(?s)<body>(.*)</body>", document)[1]}
    styles = {name: style for name, style in HTML_STYLES.items() if mine or name != "heading-deleted"}
    read = {
        name: own_words(reply("html", style.format(mine=mine, **forms))) for name, style in styles.items()
    }

    assert read == dict.fromkeys(styles, mine)


def test_orders_copied_out_of_our_html_with_their_box_count(ours):
    document = ours["results"].message.get_body(("html",)).get_content()
    box = re.search(r"(?s)<div[^>]*border-left.*?</div>", document)[0]

    assert "F Brest - MAO" in reply("html", box.replace("F Brest holds", "F Brest - MAO")).text
