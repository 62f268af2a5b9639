"""Is the first span the decisive one? 200 pairs, each with one such edit among harmless ones.

The templates are model-written, and nothing was trained on them. In a sentence, `{x|y}` is a
harmless edit and `[x|y]` may be the decisive one.
"""

import argparse
import random
import re
from collections import Counter

import samesense

TEMPLATES = (
    "The {tenant|renter} {has to|must} {vacate|leave} the [flat|garage] by [noon|midnight] on [Friday|Sunday].",
    "Our {physician|doctor} {said|stated} that the lump [is|is not] {linked|connected} to her [thyroid|liver].",
    "{Please|Kindly} [attach|detach] the {big|large} [trailer|caravan] {prior to|before} {departure|leaving}.",
    "The {firm|company} [hired|fired] {twelve|12} [welders|plumbers] at its {plant|factory} in [Gdansk|Turin].",
    "{Roughly|About} [40|70] {kids|children} {took part|participated} in the {yearly|annual} [chess|swimming] contest.",
    "{Mum|Mother} [remembered|forgot] to {phone|call} the [dentist|florist] {on|during} her lunch {break|hour}.",
    "The {lorry|truck} {carrying|transporting} [timber|cattle] turned [left|right] at the {junction|intersection}.",
    "{Every|Each} {pupil|student} [with|without] a [permit|bicycle] {can|may} use the {rear|back} entrance.",
    "The {film|movie} {begins|starts} with a [wedding|funeral] in a {small|little} [Irish|Greek] {village|vilage}.",
    "{Simmer|Gently boil} the [lentils|potatoes] for [20|45] {minutes|mins}, {then|and then} [add|remove] the bay leaf.",
    "The {judge|Judge} [upheld|overturned] the {ruling|decision} {regarding|about} the [fishing|mining] {licence|license}.",
    "{I'm|I am} {certain|sure} that the {parcel|package} [was|was never] {sent|shipped} to [Ingrid|Mateo].",
    "The {probe|spacecraft} {will|is going to} {reach|arrive at} [Jupiter|Saturn] in [2031|2038].",
    "{Customers|Shoppers} {who|that} pay [in cash|by card] {get|receive} a [higher|lower] {discount|discuont}.",
    "The {hikers|walkers} went [up|down] the {steep|steap} [northern|southern] {path|trail} at {dawn|daybreak}.",
    "Version [3.2|3.7] {fixes|repairs} a {bug|defect} in the [login|payment] {screen|page} for {most|the majority of} users.",
    "The {museum|musuem} {purchased|bought} [an authentic|a forged] {painting|picture} from a [Dutch|Spanish] dealer.",
    "{Keep|Store} the {medicine|medication} [below|above] {25 °C|25 degrees Celsius} and {away from|out of} [sunlight|water].",
    "The {goalkeeper|goalie} [saved|missed] the {last|final} [penalty|header] of the {match|game}.",
    "{Staff|Employees} [can|cannot] {claim|reclaim} the {cost|price} of [taxis|hotels] on {business|work} trips.",
)
SLOT = re.compile(r"([\[{])(.*?)\|(.*?)[\]}]")


def make_case(template, rng):
    """Return two texts, and the decisive edit's span in each."""
    slots = list(SLOT.finditer(template))
    decisive = rng.choice([slot for slot in slots if slot[1] == "["])
    harmless = [slot for slot in slots if slot[1] == "{"]
    changed = [decisive, *rng.sample(harmless, rng.randint(2, len(harmless)))]
    texts, spans, done = {"a": "", "b": ""}, {}, 0
    for slot in slots:
        for side, words in (("a", slot[2]), ("b", slot[3] if slot in changed else slot[2])):
            texts[side] += template[done : slot.start()] + words
            if slot is decisive:
                spans[side] = (len(texts[side]) - len(words), len(texts[side]))
        done = slot.end()
    return tuple(text + template[done:] for text in texts.values()), spans


def make_cases(count, seed):
    rng, cases = random.Random(seed), {}
    while len(cases) < count:
        texts, spans = make_case(rng.choice(TEMPLATES), rng)
        cases[texts] = spans
    return cases


def outcome(result, spans):
    if not result.evidence:
        return "wrong"
    first = result.evidence[0]
    start, end = spans[first.side]
    if start <= first.start and first.end <= end:
        return "within the edit"
    return "holds the edit and a neighbour" if first.start < end and start < first.end else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    cases = make_cases(200, parser.parse_args().seed)
    for explain in (True, False):
        results = samesense.compare_many(cases, explain=explain)
        print(f"explain={explain}:", dict(Counter(map(outcome, results, cases.values()))))


if __name__ == "__main__":
    main()
