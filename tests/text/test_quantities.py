import pytest

from samesense.text import QuantityMatch, match_quantities, read


def rows(table: str) -> list[tuple[str, ...]]:
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


def match(a: str, b: str) -> QuantityMatch:
    return match_quantities(read(a).quantities, read(b).quantities)


# Each side is one whole span.
EQUAL = rows("""
five | 5
1,000 | 1000
10 000 | 1e4
1,00,000 | one lakh
two hundred | 200
a hundred and five | 105
one thousand two hundred and thirty-four | 1,234
nineteen eighty-four | 1984
1.5 million | 1,500,000
half a million | 500k
three point one four | 3.14
2.5 | 2.50
.5 | half
2,5 kg | 2.5 kg
1.234,56 € | €1,234.56
twice | two times
a dozen | 12
half a dozen | six
twenty-first | 21st
three quarters | 3/4
two and a half | 2½
1 1/2 | 1.5
minus five | −5
5% | five per cent
５ | 5
٣٫٥ | 3.5
3 × 10^3 | 3000
2.5·10⁻³ | 0.0025
1.500.000 | 1.5 million
+5 | 5
5 °C below zero | -5 °C
$(500) | -$500
(1,200) | -1,200
44 BC | 44 BCE
AD 79 | 79
3 pm EST | 8 pm GMT
15:00 UTC+5:30 | 3 pm IST
5'10" | 70 inches
XIV | 14
half | 50%
3/5 | 60%
https://www.example.org/a | example.org/a
+44 20 7946 0958 | 020 7946 0958
9.8 m/s^2 | 9.8 m/s²
9.8 ms-2 | 9.8 m/s²
9.8 m s^-2 | 9.8 m/s²
36 km h⁻¹ | 10 ms⁻¹
0.5 g | 500 mg
5 MG | 5mg
2 km | 2,000 metres
90 minutes | 1.5 hours
1 hour 30 minutes | one and a half hours
1h30m | 90 min
half an hour | 30 minutes
three hours | 3 hours
thirty second | 30 s
5 feet 10 inches | 70 inches
1 GB | 1000 megabytes
16gb | 16 GB
100 °C | 212 degrees Fahrenheit
60 mph | sixty miles per hour
36 km/h | 10 m/s
20 m2 | 20 square metres
$5 | 5 dollars
£5 | five pounds
5 pounds | 5 lb
$1.2bn | 1.2 billion dollars
USD 5.50 | 5 dollars and 50 cents
-$5 | $-5
14 March 2027 | 2027-03-14
March 14th, 2027 | the fourteenth of March 2027
Sept. 3 | 3 September
14-Mar-2027 | 14.03.2027
03/04/2027 | 3 April 2027
03/04/2027 | March 4, 2027
03/2027 | March 2027
Tuesday | Tue
1990s | 90s
3 pm | 15:00
3.30pm | three thirty p.m
noon | 12 pm
midnight | 12:00 AM
half past three | 3:30
a quarter to four in the afternoon | 15:45
v2.1 | version 2.1
$1billion | $1,000 million
AB-48213 | ab48213
Ann@Example.com | ann@example.com
https://www.example.com/a/ | https://example.com/a
(555) 123-4567 | 555.123.4567
""")

CLASH = rows("""
Take 2 pills | Take twenty pills
one dog | two dogs
5 mg | 5 g
5 mg | 5 ml
2 hours | 90 minutes
in an hour | in two hours
5 miles | 12 km
100 MB | 100 Mb
20 °C | 20 °F
it is -5 | it is 5
5% | 50%
5% | 5 percentage points
44 BC | 44 AD
3 pm EST | 3 pm PST
3 pm ET | 3 pm CT
3 pm | 4 pm GMT
2027-03-14T15:00+01:00 | 2027-03-14T15:00-01:00
5 mM | 5 mm
1.500 | 1,500
once a day | twice a day
the first floor | the second floor
$5 | €5
$5 million | $5 billion
1.5 million | 1.6 million
about 100 | about 200
at least 18 | at least 19
more than 100 | 50
under 100 | 150
more than 5 | at least 50
over 1 in 5 | 3
5-10 mg | 6-10 mg
in 2026 | on 14 March 2027
14 March 2027 | 15 March
03/04/2027 | 5 April 2027
in May | in March
Monday | Friday
3 pm | 3 am
3:00 | 16:00
2027-03-14T15:00 | 2027-03-14T16:00
version 2.1 | version 2.10
Python 3.1 | Python 3.10
1.2.0 | 1.2.4
version 2.0 | version 2.1
5 m | 5 km
5 pounds | $5
3 out of 4 | 2 out of 4
AB-48213 | AB-48231
seat 12B | seat 12C
12345678901234567890 | 12345678901234567891
10.0.0.1 | 10.0.0.10
ann@example.com | anne@example.com
example.com/a | example.com/b
+44 20 7946 0958 | +44 20 7946 0959
""")

NEITHER = rows("""
2027 | 14 March 2027
March 2027 | 14 March 2027
03/04/2027 | 04/03/2027
Monday | 14 March
5 | 5 mg
5 miles | 8 km
100 miles | 160 km
37 °C | 99 °F
1 GB | 1024 MB
1 month | 30 days
20 degrees | 20 °C
1.5 million | 1,498,000
about 100 | 98
more than 100 | 120
under 100 | 50
more than 5 | at least 6
fell 5% | changed -5%
12 500 | 12,500
1 in 4 | a quarter
3.14 | 3.14159
$5 | €4.60
$5 | A$5
5 kg | 3 hours
3 cats | in 2027
3 pm EST | 3 pm
3 pm local | 8 pm GMT
version 2.1 | version 2.1.3
PS4 | H2O
0.3 | 25%
http://example.com | https://example.com
one of the men | the 5 men
wash first | the third step
""")


@pytest.mark.parametrize(("a", "b"), EQUAL)
def test_equal_values_are_paired_whole(a, b):
    spans = [(a[x.start : x.end], b[y.start : y.end]) for x, y in match(a, b).equal]
    assert spans == [(a, b)]


@pytest.mark.parametrize(("a", "b"), CLASH)
def test_different_values_clash(a, b):
    assert len(match(a, b).clashes) == len(match(b, a).clashes) == 1


@pytest.mark.parametrize(("a", "b"), NEITHER)
def test_looser_or_unrelated_values_are_neither_equal_nor_clashing(a, b):
    for result in (match(a, b), match(b, a)):
        assert (result.equal, result.clashes) == ((), ())
        assert result.only_a
        assert result.only_b


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No one knows which one one should pick.", []),
        ("You may march, and this may hurt.", []),
        ("Wait a second; at first we sat in the sun.", []),
        ("5 may be enough", [("number", "5")]),
        ("They march 10 miles", [("measure", "10 miles")]),
        ("Take two in the morning", [("number", "two")]),
        ("twice a day", [("number", "twice")]),
        ("a 5-year-old", [("measure", "5-year")]),
        ("under-18 teams", [("number", "18")]),
        ("pages 5-10", [("number", "5"), ("number", "10")]),
        ("two hundred and three hundred", [("number", "two hundred"), ("number", "three hundred")]),
        ("Come at 3 p.m. Then go.", [("time", "3 p.m")]),
        ("Come at 3 p.m. today", [("time", "3 p.m.")]),
        ("It costs $5.", [("money", "$5")]),
        ("See example.com/a.", [("identifier", "example.com/a")]),
        ("İİ 😀 5 kg", [("measure", "5 kg")]),
    ],
)
def test_spans_and_kinds(text, expected):
    assert [(q.kind, text[q.start : q.end]) for q in read(text).quantities] == expected


def test_a_range_shares_its_scale():
    assert not match("2 to 3 million", "2 million to 3 million").clashes


def test_one_changed_value_is_found_among_many():
    a = "; ".join(f"{n} kg" for n in range(1, 1500))
    b = a.replace("; 700 kg", "; 7000 kg")
    ((x, y),) = match(a, b).clashes
    assert (a[x.start : x.end], b[y.start : y.end]) == ("700 kg", "7000 kg")


@pytest.mark.parametrize(
    ("text", "amounts"), [("5 minus 3", [5, 3]), ("5 -3", [5, 3]), ("5, minus 3", [5, -3])]
)
def test_a_minus_straight_after_a_value_is_no_sign(text, amounts):
    assert [each.values[0].amount for each in read(text).quantities] == amounts
