// A fired rule, drawn: each condition on its signal's membership curves, then the conclusion.

import { el, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BASE] = [150, 78, 8, 142, 8, 60];
const y = (degree) => BASE - degree * (BASE - TOP);
const short = (value) => String(Number(value.toPrecision(3)));

function membership([a, b, c, d], value) {
  const rising = b > a ? (value - a) / (b - a) : Number(value >= a);
  const falling = d > c ? (d - value) / (d - c) : Number(value <= d);
  return Math.max(0, Math.min(rising, falling, 1));
}

class Chart {
  constructor(terms) {
    const corners = Object.values(terms).flat();
    [this.low, this.high] = [Math.min(...corners), Math.max(...corners)];
    this.parts = [
      svg("line", { class: "other", x1: LEFT, x2: RIGHT, y1: BASE, y2: BASE }),
      svg("text", { x: LEFT, y: HEIGHT - 4 }, short(this.low)),
      svg("text", { x: RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, short(this.high)),
    ];
    for (const term of Object.values(terms)) this.curve("other", term);
  }

  x(value) {
    return LEFT + ((value - this.low) / (this.high - this.low)) * (RIGHT - LEFT);
  }

  // `level` cuts the curve's top off, as inference does to a conclusion.
  curve(look, [a, b, c, d], { negated = false, level = 1 } = {}) {
    const top = [[a + (b - a) * level, level], [d - (d - c) * level, level]];
    const before = b > this.low ? [[this.low, 0], [a, 0]] : []; // a shoulder has no foot
    const after = c < this.high ? [[d, 0], [this.high, 0]] : [];
    const shape = [...before, ...top, ...after];
    const drawn = negated ? shape.map(([value, degree]) => [value, 1 - degree]) : shape;
    const points = [[this.low, 0], ...drawn, [this.high, 0]]
      .map(([value, degree]) => `${this.x(value)},${y(degree)}`)
      .join(" ");
    this.parts.push(svg("polyline", { class: look, points }));
  }

  mark(value, degree) {
    const x = this.x(value);
    this.parts.push(
      svg("line", { class: "value", x1: x, x2: x, y1: TOP - 4, y2: BASE + 3 }),
      svg("circle", { cx: x, cy: y(degree), r: 3.5 }),
    );
  }

  figure(title, note) {
    const look = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" };
    const caption = el("figcaption", {}, el("b", {}, title), el("span", {}, note));
    return el("figure", {}, svg("svg", look, ...this.parts), caption);
  }
}

function condition({ input, term, negated }, signals, ruleSet) {
  const terms = ruleSet.inputs[input];
  const chart = new Chart(terms);
  const title = `${input} is ${negated ? "not " : ""}${term}`;
  chart.curve("chosen", terms[term], { negated });
  if (!(input in signals)) return chart.figure(title, "");
  const value = Math.min(Math.max(signals[input], chart.low), chart.high);
  const degree = Math.abs(Number(negated) - membership(terms[term], value));
  chart.mark(value, degree);
  return chart.figure(title, `at ${signals[input].toFixed(2)}, holds ${degree.toFixed(2)}`);
}

function conclusion(rule, strength, { output }) {
  const chart = new Chart(output.terms);
  chart.curve("chosen", output.terms[rule.conclusion], { level: strength });
  const weight = rule.weight === 1 ? "" : `weight ${rule.weight}, `;
  return chart.figure(rule.conclusion, `${weight}strength ${strength.toFixed(2)}`);
}

const word = (text) => el("span", { class: "joint" }, text);
const joined = (items, text) => items.flatMap((item, at) => (at ? [word(text), item] : [item]));

export function ruleCard(fired, signals, ruleSet) {
  const strength = el("b", {}, fired.strength.toFixed(2));
  const card = el("article", { class: "card" }, el("h3", {}, strength, el("code", {}, fired.rule)));
  const rule = ruleSet?.rules.find((each) => each.rule === fired.rule);
  if (!rule) return card;
  const groups = rule.alternatives.map((group) =>
    joined(group.map((each) => condition(each, signals, ruleSet)), "and"),
  );
  const ending = [word("then"), conclusion(rule, fired.strength, ruleSet)];
  card.append(el("div", { class: "curves" }, ...joined(groups, "or").flat(), ...ending));
  return card;
}
