import json

NEGATED = "The theory is applicable here.", "The theory is not applicable here."


def test_it_shows_the_verdict_the_words_the_reason_and_the_rule(command):
    status, out, _ = command("compare", *NEGATED)
    verdict, first, second, reason, rule, *_ = out.splitlines()
    assert status == 0
    assert verdict.startswith("contradiction")
    assert (first, second) == (f"  {NEGATED[0]}", "  The theory is [not] applicable here.")
    assert 'second text negates "applicable"' in reason
    assert rule.endswith("THEN contradiction")


def test_json_is_what_the_library_returns(command, scorer):
    out = command("compare", *NEGATED, "--json")[1]
    assert json.loads(out) == json.loads(json.dumps(scorer.compare(*NEGATED).to_dict()))


def test_expect_sets_the_status(command):
    assert command("compare", *NEGATED, "--expect", "contradiction")[0] == 0
    status, _, err = command("compare", *NEGATED, "--expect", "same")
    assert (status, err) == (1, "Expected same, but the verdict is contradiction.\n")


def test_control_characters_do_not_reach_the_terminal(command):
    out = command("compare", "It is \x1b[2Jred.", "It is blue.", "--method", "cosine")[1]
    assert "\x1b" not in out
    assert r"\x1b[2Jred" in out


def test_mistakes_exit_2_with_one_line(command, tmp_path):
    (tmp_path / "my.rules").write_text("format 1\n\ninput colour\n  low triangle 0 0 1\n")
    for words, message in [
        (["", "b"], "The first text is blank"),
        (["a", "b", "--encoder", "x"], "--encoder belongs to --method cosine"),
        (["a", "b", "--model", tmp_path], "has no samesense.json"),
        (["a", "b", "--rules", tmp_path / "my.rules"], "my.rules:3"),
    ]:
        status, out, err = command("compare", *words)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert message in err
