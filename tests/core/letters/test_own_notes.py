"""A player may send back the whole text that was offered to copy and edit."""

import re


def offered(mail):
    return re.search(r"to copy and edit:\n(.*?)\n\nReply with", mail.text, re.DOTALL)[1]


def test_the_notes_of_a_winter_raise_no_doubt_but_a_sentence_added_to_them_does(club):
    club.start().play(France="A Mar - Spa\nF Bre - MAO")
    club.play(France="F MAO - Por")
    results = club.last("France", "Results")
    text = offered(results)
    assert "Number due" in text

    club.reply("France", f"{text}\nI hope that this is wise.\nWAIT", results)

    assert club.show("heron")["doubts"]["FRANCE"] == ["I hope that this is wise."]
    assert len(club.orders("France")) == 2
