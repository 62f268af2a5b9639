"""`sense-multilingual` itself, in each job."""

import csv
import json

import pytest

import samesense


@pytest.fixture(scope="module")
def model():
    return samesense.load("sense-multilingual")


@pytest.mark.parametrize(
    ("text", "rewording", "opposite"),
    [
        ("Das Museum öffnet um neun.", "Das Museum macht um 9 auf.", "Das Museum öffnet um zehn."),
        ("Enciende la luz del patio.", "Prende la luz del patio.", "Apaga la luz del patio."),
        (
            "Le pont est fermé aux vélos.",
            "Les vélos sont interdits sur le pont.",
            "Le pont est ouvert aux vélos.",
        ),
        ("O preço do café subiu.", "O café ficou mais caro.", "O preço do café caiu."),
        ("这座桥很安全。", "这座桥是安全的。", "这座桥很危险。"),
        ("Этот гриб съедобен.", "Этот гриб можно есть.", "Этот гриб нельзя есть."),
        ("この橋は安全です。", "この橋は安全だ。", "この橋は安全ではありません。"),
        ("المتحف مفتوح اليوم.", "المتحف يفتح أبوابه اليوم.", "المتحف مغلق اليوم."),
        ("The bridge is safe.", "Die Brücke ist sicher.", "El puente no es seguro."),
    ],
)
def test_it_tells_a_rewording_from_the_opposite(model, text, rewording, opposite):
    same, other = model.compare_many([(text, rewording), (text, opposite)])
    assert (same.verdict, other.verdict) == ("same", "contradiction")


def test_it_checks_claims(model):
    text = "Der Laden öffnet um 9 Uhr. Sonntags ist er geschlossen."
    claims = [
        "Am Sonntag hat der Laden zu.",
        "Der Laden ist sonntags geöffnet.",
        "Es gibt dort Kaffee.",
    ]
    verdicts = [each.verdict for each in model.check(text, claims).claims]
    assert verdicts == ["supported", "contradicted", "missing"]


def test_it_marks_answers(model):
    answers = [
        "Weil Eis eine geringere Dichte hat.",
        "Weil Eis dichter ist als Wasser.",
        "Weil es kalt ist.",
    ]
    grades = model.grade(
        answers, "Eis ist weniger dicht als Wasser.", "Warum schwimmt Eis auf dem Wasser?"
    )
    assert [each.verdict == "correct" for each in grades] == [True, False, False]
    assert not any("English" in each.feedback for each in grades)


def test_each_point_of_a_mark_scheme_adds_credit(model):
    scheme = (
        "Die Unfallstelle ist zu sichern (1 P), der Notruf zu wählen (1 P) "
        "und Erste Hilfe zu leisten (1 P)."
    )
    answers = [
        "Ich fahre nach Hause.",
        "Ich rufe den Notruf.",
        "Ich sichere die Stelle und rufe den Notruf.",
        "Stelle absichern, Notruf wählen und den Verletzten Erste Hilfe leisten.",
    ]
    grades = model.grade(answers, scheme, "Was ist nach einem Unfall zu tun?")
    assert [each.credit for each in grades] == pytest.approx([0, 1 / 3, 2 / 3, 1], abs=0.15)


@pytest.mark.parametrize(
    ("reference", "credits"),
    [
        ("75千米/小时", {"75 km/h": 1, "每小时75公里": 1, "75": 0.5, "75千米": 0, "75千米/秒": 0}),
        ("5千克", {"5000克": 1, "5": 0.5, "5克": 0}),
    ],
)
def test_a_value_needs_its_whole_unit(model, reference, credits):
    grades = model.grade([*credits], reference, "结果是多少？")
    assert [each.credit for each in grades] == [*credits.values()]


def test_a_word_in_pieces_is_no_typo_and_no_name(model):
    [grade] = model.grade(["The law was revealed in 1933."], "The law was repealed in 1933.")
    assert grade.feedback != "It matches the reference."
    assert (
        model.compare("The view is astonishing.", "The view is astounding.").signals["symbols"] < 1
    )
    assert not model.compare("ฉันจำรหัสผ่านไม่ได้", "ฉันลืมรหัสผ่าน").signals["symbols"]


def test_tickets_that_quote_codes_are_not_taken_for_products(model):
    codes = ("FB7590", "SM-S911B", "WH-1000XM5")
    tickets = [f"Router {code} ist {no}erreichbar" for code in codes for no in ("", "nicht ")]
    found = model.dedupe(tickets).duplicate_of
    assert all(at is None or (at - row) % 2 == 0 for row, at in enumerate(found))


def test_an_index_hits_across_languages(model):
    with samesense.Index(scorer=model) as index:
        index.add(
            ["Wie lösche ich mein Konto?", "Wie erstelle ich ein Konto?"], ids=["delete", "create"]
        )
        assert index.match("¿Cómo elimino mi cuenta?").id == "delete"
        assert index.match("¿Cómo bloqueo mi tarjeta?") is None


def test_a_report_marks_no_words_across_two_languages(command, tmp_path):
    source, report = tmp_path / "in.csv", tmp_path / "report.html"
    source.write_text(
        "text\nHow do I cancel my subscription?\nWie kündige ich mein Abo?\n", "utf-8"
    )
    command("dedupe", source, "--method", "sense-multilingual", "--report", report)
    assert "Wie kündige ich mein Abo?" in report.read_text("utf-8")


def test_the_command_dedupes_a_table_of_mixed_languages(command, tmp_path):
    texts = [
        "Wie schalte ich das WLAN ein?",
        "Wie schalte ich das WLAN aus?",
        "How do I turn on Wi-Fi?",
        "怎么关闭无线网络？",
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": x}) + "\n" for x in texts))
    out = tmp_path / "out.csv"
    command("dedupe", tmp_path / "in.jsonl", "--method", "sense-multilingual", "-o", out)
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [row["group"] for row in rows] == ["1", "2", "1", "2"]
