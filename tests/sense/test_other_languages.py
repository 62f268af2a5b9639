"""Other languages, with a model that reads every script and calls everything the same."""

import logging
import unicodedata
from functools import partial

import numpy as np
import pytest

import samesense
from samesense.checking.claims import request_of
from samesense.evaluation import evaluate, render_report
from samesense.index.template import Template
from samesense.methods import languages
from samesense.sense import Sense


def credulous_logits(model, pairs):
    high = ("sameness", "closeness", "grade.correct", "inference.entailment")
    return {name: np.full(len(pairs), 8.0 if name in high else -8.0) for name in model._heads}


@pytest.fixture(scope="module")
def polyglot():
    method = Sense()
    method.languages = ["mul"]
    method.pair_model.logits = partial(credulous_logits, method.pair_model)
    method.pair_model.can_read = lambda word: True
    return samesense.load(method)


@pytest.mark.parametrize(
    ("a", "b", "marked"),
    [
        ("Meine Bestellung ist angekommen.", "Meine Bestellung ist nicht angekommen.", ["nicht"]),
        ("Mi pedido ha llegado.", "Mi pedido no ha llegado.", ["no"]),
        ("Le magasin est ouvert.", "Le magasin n'est pas ouvert.", None),
        ("我喜欢这本书。", "我不喜欢这本书。", ["不"]),
        ("教室里有三十个学生。", "教室里有十三个学生。", ["三十", "十三"]),
        ("Die Lieferung dauert drei Tage.", "The delivery takes 5 days.", ["drei Tage", "5 days"]),
        ("Wir brauchen mindestens 5 Tage.", "Wir brauchen höchstens 5 Tage.", None),
        ("当x>5时函数递增。", "当x<5时函数递增。", [">", "<"]),
        ("Угол α равен нулю.", "Угол β равен нулю.", ["α", "β"]),
        ("الجرعة ٣٠ في اليوم", "الجرعة ٤٠ في اليوم", ["٣٠", "٤٠"]),
    ],
)
def test_the_rules_part_what_the_model_would_not(polyglot, a, b, marked):
    result = polyglot.compare(a, b)
    assert result.verdict != "same"
    assert marked is None or [each.text for each in result.evidence] == marked


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Das Paket wiegt 1.500,5 Gramm.", "Das Paket hat ein Gewicht von 1500,5 g."),
        ("Wie ändere ich meine Lieferadresse?", "Wie ändere ich meine Lieferadressen?"),
        ("当x>5时函数递增。", "如果x>5，这个函数就会上升。"),
        ("价格上涨了20%，销量下降。", "销量下滑，而价格涨了百分之二十。"),
        ("Он ушёл из-за дождя.", "Он ушёл по причине дождя."),
        ("The shop is not open today.", "Магазин сегодня не работает."),
    ],
)
def test_a_rewording_is_left_to_the_model(polyglot, a, b):
    result = polyglot.compare(a, b)
    assert (result.verdict, result.unsure, result.signals["negation"]) == ("same", False, 0)


def test_words_are_not_set_against_those_of_another_language(polyglot):
    result = polyglot.compare("The shop is open on Monday.", "Der Laden ist am Montag geöffnet.")
    assert (result.reason, result.evidence) == ("They say the same, in two languages.", ())


@pytest.mark.parametrize(
    ("a", "b", "marked"),
    [
        ("他昨天买了一辆红色的车。", "他昨天买了一辆蓝色的车。", ["红", "蓝"]),
        ("毎朝コーヒーを飲みます。", "毎朝ジュースを飲みます。", ["コーヒー", "ジュース"]),
        ("ذَهَبَ الوَلَدُ إلى المَدْرَسَةِ", "ذَهَبَ الرَّجُلُ إلى المَدْرَسَةِ", ["الوَلَدُ", "الرَّجُلُ"]),
        ("दुकान आज बंद है", "दुकान आज खुली है", ["बंद", "खुली"]),
    ],
)
def test_evidence_is_whole_words_or_characters(polyglot, scorer, a, b, marked):
    assert [each.text for each in polyglot.compare(a, b).evidence] == marked
    for each in scorer.compare(a, b).evidence:
        after = (a if each.side == "a" else b)[each.end :][:1] or " "
        assert unicodedata.category(after)[0] != "M"


def test_one_changed_value_counts_in_a_long_text_without_spaces(polyglot):
    text = "这座图书馆在市中心，周围有很多商店和餐厅，" * 20 + "门票是{}元。"
    result = polyglot.compare(text.format("三十"), text.format("五十"))
    assert [each.text for each in result.evidence] == ["三十元", "五十元"]


def test_the_multilingual_model_is_named_once(scorer, monkeypatch, caplog):
    monkeypatch.setattr("samesense.runtime.hub.Source.is_downloaded", lambda source: False)
    languages._suggest_multilingual.cache_clear()
    with caplog.at_level(logging.WARNING):
        scorer.compare("The shop is open.", "The shop is shut.")
        assert not caplog.messages
        pairs = [("Der Laden ist offen.", "Der Laden ist zu."), ("商店开门了", "商店关门了")]
        assert all(each.unsure for each in scorer.compare_many(pairs))
    assert len(caplog.messages) == 1
    assert all("--method sense-multilingual" in x and "1,054 MB" in x for x in caplog.messages)


def test_a_bare_value_is_marked_in_the_questions_language(polyglot):
    answers = ["1500 kg", "1,5 t", "1,5 kg"]
    grades = polyglot.grade(answers, "1.500 kg", "Wie schwer ist das Auto?")
    assert [each.credit for each in grades] == [1, 1, 0]


def test_another_word_is_not_mended_into_the_references(polyglot):
    [grade] = polyglot.grade(
        ["Man muss sich abmelden."], "Man muss sich anmelden.", "Was ist zu tun?"
    )
    assert grade.feedback != "It matches the reference."


def test_a_sentence_of_the_references_own_words_is_no_heap_of_keywords(polyglot):
    reference = "Pflanzen wandeln Licht in chemische Energie um und geben Sauerstoff ab."
    [grade] = polyglot.grade(["Sauerstoff geben Pflanzen ab und wandeln Licht um"], reference)
    assert "keywords" not in grade.feedback


@pytest.mark.parametrize(
    ("question", "reference", "answer"),
    [
        ("Ordne sie nach dem Abstand.", "Merkur, Venus, Erde, Mars", "Mars, Erde, Venus, Merkur"),
        ("请按顺序排列这些行星。", "水星、金星、地球", "地球、金星、水星"),
        ("Wie viele kg wiegt das Auto?", "1500 kg", "1500"),
        (
            "Welche Farben hat die Flagge?",
            "Sie ist in den Farben Rot, Gelb und Blau gehalten.",
            "Blau, Rot, Gelb",
        ),
    ],
)
def test_a_mark_that_hangs_on_the_questions_wording_is_reviewed(
    polyglot, question, reference, answer
):
    [grade] = polyglot.grade([answer], reference, question)
    assert grade.review and grade.credit > 0


def test_a_question_too_short_to_tell_takes_the_references_language(polyglot):
    [grade] = polyglot.grade(["1.500 kg"], "Das Auto ist 1.500 kg schwer.", "Gewicht?")
    assert grade.credit > 0.5 and not any(each.kind == "value" for each in grade.evidence)


def test_a_code_is_found_in_a_title_without_spaces(polyglot):
    titles = ["索尼WH-1000XM5降噪耳机", "索尼WH-1000XM5无线耳机", "索尼WH-1000XM4降噪耳机"]
    assert polyglot.dedupe(titles, products=True).duplicate_of == [None, 0, None]


@pytest.mark.parametrize(
    ("texts", "footer"),
    [
        (["打印机坏了。", "网络很慢。", "我无法登录。"], "谢谢您的帮助。"),
        (["Принтер сломан. ", "Сеть работает плохо. ", "Не могу войти. "], "Спасибо за помощь."),
    ],
)
def test_a_footer_is_a_template_in_any_script(texts, footer):
    template = Template([(text + footer,) for text in texts])
    assert template.without(texts[0] + footer) == texts[0].strip()


def test_the_english_model_is_not_asked_to_settle(polyglot):
    with pytest.raises(samesense.SamesenseError, match="reads only English"):
        polyglot.dedupe(["Der Laden ist zu.", "Der Laden ist geschlossen."], settle=True)


def test_a_report_isolates_what_a_reason_quotes_from_right_to_left(polyglot):
    pairs = [("اشترى كتابا <b> جديدا", "اشترى قلما <b> جديدا"), ("a cat", "a dog")]
    html = render_report({"sense": evaluate(polyglot, pairs, [False, True])})
    assert "<bdi>كتابا</bdi>" in html and "<b> " not in html


@pytest.mark.parametrize(
    ("claims", "antecedent"),
    [
        ("Anna ist seit Jahren eine gute Ärztin. Sie wohnt in Rom.", 0),
        ("安娜是医生。她住在罗马。", 0),
        ("La tienda de la esquina está abierta. Hoy he comprado pan.", None),
    ],
)
def test_a_claims_pronoun_is_found_by_its_own_language(claims, antecedent):
    assert request_of("", claims).statements[1].antecedent == antecedent


def test_a_shortened_weekday_ends_no_claim():
    assert len(request_of("", "Wir sind von Mo. bis Fr. für Sie da.").statements) == 1
