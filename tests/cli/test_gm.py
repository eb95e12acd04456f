"""What only `pbmserver gm` does. tests/core/commands runs each GM command through it as well as by mail."""


def test_the_command_line_fails_when_a_command_is_refused(club):
    club.start()

    assert club.cli("gm", "heron", "status").exit_code == 0
    assert club.cli("gm", "heron", "rollback").exit_code == 1
    assert club.cli("gm", "heron", "frobnicate").exit_code == 1
    assert 'no game "crane"' in club.cli("gm", "crane", "status").output


def test_process_from_the_command_line_counts_letters_that_were_waiting(club):
    club.start().deliver(club.answer("France", "A Par-Bur"))
    club.cli("gm", "heron", "process", "--at", "2031-03-01T00:00Z")

    assert "A BUR" in club.show()["units"]["FRANCE"]
