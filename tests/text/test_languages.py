import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samesense.text import read, sentences, tokenize
from samesense.text.lexicon import language_codes
from samesense.text.pair import read_pair
from samesense.text.reading import language_named, read_as


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Die Rechnung fehlt.", "de"),
        ("¿Cuánto cuesta el envío?", "es"),
        ("Je n'ai pas reçu ma commande.", "fr"),
        ("A loja não abre aos domingos.", "pt"),
        ("商店今天不开门。", "zh"),
        ("店は閉まっています", "und"),
        ("Il negozio è chiuso oggi.", "und"),
        ("المتجر مغلق اليوم", "und"),
        ("im not sure", "en"),
        ("good thai restaurants in las vegas for the weekend", "en"),
    ],
)
def test_the_language_that_a_text_is_read_in(text, code):
    assert read(text).language == code


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("Ich habe keine Rechnung erhalten.", ["keine"]),
        ("Das ist für uns unmöglich.", ["unmöglich"]),
        ("Er ist nicht nur klug, sondern auch schnell.", []),
        ("Todavía no he recibido nada.", ["no"]),
        ("Nunca llegó el paquete.", ["Nunca"]),
        ("Sin embargo, el pedido ha llegado.", []),
        ("Je n'ai pas reçu ma commande.", ["pas"]),
        ("Elle ne travaille plus ici.", ["plus"]),
        ("Elle travaille plus que moi.", []),
        ("Eu não recebi nenhuma encomenda.", ["não"]),
        ("O gato está no telhado da casa.", []),
        ("我没有收到包裹。", ["没"]),
        ("这个非常不错。", []),
        ("你是不是学生？", []),
        ("jamas llego el paquete", ["jamas"]),
        ("La tarjeta es invalida.", ["invalida"]),
        ("no no funciona la app", ["no"]),
        ("El pedido No. 123 ha llegado.", []),
        ("Não gostei do produto não.", ["Não"]),
        ("o pedido ñ chegou", ["ñ"]),
        ("erro no pagamento", []),
        ("Personne ne répond à mes messages.", ["Personne"]),
        ("Cette personne ne répond pas.", ["pas"]),
        ("Ça ne fait pas mal.", ["pas"]),
        ("Das Paket ist da, nicht?", []),
        ("Ich habe kein Problem damit.", ["kein"]),
        ("我不同意。", ["不"]),
        ("主要不是价格。", ["不"]),
        ("你收到了没有？", []),
    ],
)
def test_negations(text, cues):
    assert [text[cue.start : cue.end] for cue in read(text).negations] == cues


@pytest.mark.parametrize(
    ("text", "equal", "clashing"),
    [
        ("Das wiegt 1.500,5 kg und ist neu.", "It weighs 1,500.5 kg.", "It weighs 1.5 kg."),
        ("Es sind fünfundzwanzig Kinder.", "There are 25 children.", "There are 52 children."),
        ("Wir kommen am 3. Mai 2027.", "We come on 2027-05-03.", "We come on 2027-03-05."),
        ("Wir kommen am 03.04.2027 an.", "It is on 3 April 2027.", "It is on 4 March 2027."),
        ("Wir treffen uns um 15 Uhr.", "We meet at 3 pm.", "We meet at 3 am."),
        ("Das kostet zwei Billionen Euro.", "It is €2 trillion.", "It is €2 billion."),
        ("Tengo treinta y dos años.", "I am 32 years old.", "I am 30 years old."),
        ("Hay once personas en la casa.", "There are 11 people.", "There are 12 people."),
        ("Llega el 14 de marzo de 2027.", "It is on 14 March 2027.", "It is on 14 May 2027."),
        ("Il a quatre-vingt-dix-sept ans.", "He is 97 years old.", "He is 87 years old."),
        ("Le colis pèse 1 500,5 grammes.", "It weighs 1.5005 kg.", "It weighs 5 kg."),
        ("Nous partons demain à 15h30.", "It leaves at 3:30 pm.", "It leaves at 3 pm."),
        ("São duzentos e vinte quilos.", "It is 220 kg.", "It is 200 kg."),
        ("教室里有三十个学生。", "There are 30 students.", "There are 13 students."),
        ("这座城市有一万五千人。", "The town has 15,000 people.", "The town has 10,500 people."),
        ("会议在2027年3月14日举行。", "It is on 14 March 2027.", "It is on 15 March 2027."),
        ("价格上涨了百分之二十。", "The price rose by 20%.", "The price rose by 2%."),
        ("速度是75千米/小时。", "It goes at 75 km/h.", "It goes at 75 km/s."),
        ("汽车每小时行驶七十二千米。", "It goes at 20 m/s.", "It goes 72 km."),
        ("最高时速是120公里。", "It goes at 120 km/h.", "It goes at 120 mph."),
        ("光速是三十万千米每秒。", "It is 300,000 km/s.", "It is 301,000 m/s."),
        ("加速度是9.8米每二次方秒。", "It is 9.8 m/s².", "It is 9.8 m/s."),
        ("它重5千克。", "It weighs 5,000 g.", "It weighs 5 g."),
        ("他跑了一万五千米。", "He ran 15 km.", "He ran 10,005 km."),
        ("Das sind 75 km/Std. und nicht mehr.", "It goes at 75 km/h.", "It goes 75 km."),
        ("Il roule à 75 km à l'heure.", "It goes at 75 km/h.", "It goes at 75 km/s."),
        ("Elle court à 10 mètres par seconde.", "It goes at 36 km/h.", "It goes 10 metres."),
        ("La nave va a 8 kilómetros por segundo.", "It goes at 8 km/s.", "It goes at 8 km/h."),
        ("São 9,8 metros por segundo ao quadrado.", "It is 9.8 m/s².", "It is 9.8 m/s."),
        ("人口は11万5000人です", "It has 115,000 people.", "It has 11 people."),
        ("Магазин закрыт в 15:00", "The shop shuts at 3 pm.", "The shop shuts at 4 pm."),
    ],
)
def test_values_meet_english_ones(text, equal, clashing):
    same, other = read_pair(text, equal).values, read_pair(text, clashing).values
    assert (len(same.equal), len(same.clashes)) == (1, 0)
    assert (len(other.equal), len(other.clashes)) == (0, 1)


@pytest.mark.parametrize(
    "text",
    ["Das ist eine gute Idee.", "Es una buena idea.", "C'est un bon livre.", "我们一起走吧。"],
)
def test_an_article_is_no_number(text):
    assert read(text).quantities == ()


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Der Termin ist am 3. April 2027.", "It is on 2027-04-03."),
        ("Der Termin ist am 3.4.27.", "It is on 3 April 2027."),
        ("Lieferung bitte am 14.03. an mich", "It is on 14 March."),
        ("La cita es el 3/4 por la tarde.", "It is on 3 April."),
        ("La respuesta es el 3/4 del total.", "It is 75% of it."),
        ("ich warte seit fuenfzehn tagen", "It took 15 days."),
        ("mi hijo tiene veintiun anos", "I am 21 years old."),
        ("a consulta e dia 14 de marco", "It is on 14 March."),
        ("chega na segunda feira", "It comes on Monday."),
        ("Das kostet zwei Euro fünfzig.", "It is €2.50."),
        ("Ça coûte 19€99.", "It is €19.99."),
        ("Custa dez reais e cinquenta centavos.", "It is R$10.50."),
        ("Mide un metro ochenta.", "It is 180 cm."),
        ("这个卖三块五。", "It is 3.5 yuan."),
        ("这个卖三元五角。", "It is 3.5 yuan."),
        ("他身高一米八。", "He is 180 cm."),
        ("需要两年半。", "It takes 30 months."),
        ("Son dos millones y medio de personas.", "There are 2,500,000."),
        ("Son 2.000 millones de euros.", "It is €2 billion."),
        ("Ça coûte 15 k€.", "It is €15,000."),
        ("Google investiert 200 Millionen Dollar in Windpark", "Google invests $200 million"),
        ("Nos vemos a las ocho y diez.", "We meet at 8:10."),
        ("Je viens à huit heures moins le quart.", "I come at 7:45."),
        ("Chego ao meio-dia e meia.", "I come at 12:30 pm."),
        ("Wir treffen uns um halb 3 Uhr.", "We meet at 2:30 pm."),
        ("会议晚上十二点结束。", "It ends at midnight."),
        ("Meu CPF é 123.456.789-00.", "Meu CPF é 12345678900."),
    ],
)
def test_everyday_ways_to_write_a_value(text, same):
    equal, *others = read_pair(text, same).values
    assert len(equal) == 1
    assert not any(others)


@pytest.mark.parametrize(
    ("a", "b", "clashes"),
    [
        ("Abrimos a las 9 y 17 horas.", "Abrimos a las 9:00 y a las 17:00.", 0),
        ("Je viens à huit heures moins dix.", "Je viens à 7h50.", 0),
        ("有几十个人。", "有30个人。", 0),
        ("Het duurt 2 weken.", "Het duurt 14 dagen.", 0),
        ("Вес 0,5 кг.", "Вес 500 г.", 0),
        ("Встреча в 8 вечера.", "Встреча в 20 часов.", 0),
        ("Это стоит 2 тыс. рублей.", "It costs 2,000.", 0),
        ("السعر ٣ آلاف ريال", "السعر 3000 ريال", 0),
        ("Это стоит 200 рублей.", "Это стоит 2000 рублей.", 1),
        ("Я заказал 2 книги.", "Я заказал 5 томов.", 1),
    ],
)
def test_a_value_that_is_read_only_in_part_makes_no_clash(a, b, clashes):
    assert len(read_pair(a, b).values.clashes) == len(read_pair(b, a).values.clashes) == clashes


def test_a_bare_value_is_read_in_its_partners_language():
    german = "Die Masse ist 1500 kg und nicht mehr."
    assert read_pair("1.500 kg", german).values.equal
    assert read_pair(german, "1.500 kg").values.equal
    assert not read_pair("1.500 kg", "The mass is 1500 kg.").values.equal


def test_a_scale_word_that_is_not_known_makes_no_clash():
    assert not read_pair("It cost 18 million.", "Это стоило 18 миллионов.").values.clashes


@pytest.mark.parametrize(
    "parts",
    [
        ["Wir kommen am 3. Mai, z. B. mit Dr. Weber.", " Das ist gut."],
        ["La Sra. Ruiz no está.", " ¿Cuándo vuelve?"],
        ["M. Martin dit : « Je pars. »", " Il est parti."],
        ["今天下雨。", "我们不出门！", "你呢？"],
        ["هل المتجر مفتوح؟", " نعم."],
    ],
)
def test_sentences(parts):
    text = "".join(parts)
    assert [text[slice(*span)] for span in sentences(text)] == [part.strip() for part in parts]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("我用iPhone 15。", ["我", "用", "iPhone", "15", "。"]),
        ("コーヒーを飲む", ["コーヒー", "を", "飲", "む"]),
        ("ذَهَبَ الوَلَدُ", ["ذَهَبَ", "الوَلَدُ"]),
        ("दुकान बंद है", ["दुकान", "बंद", "है"]),
    ],
)
def test_a_token_is_a_whole_word_or_character(text, tokens):
    assert [token.text for token in tokenize(text)] == tokens


PIECES = """eine zwei und hundert Mai Uhr nicht am 3. 1.500,5 , . mil y de millones no quatre vingt
    l' n' pas h 三 十 万 点 半 年 月 不 第 百分之 0 12 99999999999 - ü é İ ſ K ٣ ¿ º ， @a.de"""


@pytest.mark.parametrize("code", language_codes())
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES.split(), *" " * 20]) | st.characters(), max_size=20))
def test_any_text_is_read_and_every_span_lies_in_it(code, pieces):
    for text in ("".join(pieces), unicodedata.normalize("NFD", "".join(pieces))):
        reading = read_as(text, language_named(code))
        assert all(text[x.start : x.end] == x.text for x in reading.tokens)
        assert all(0 <= x.start < x.end <= len(text) for x in reading.negations)
        edges = [0, *(at for x in reading.quantities for at in (x.start, x.end)), len(text)]
        assert edges == sorted(edges)
