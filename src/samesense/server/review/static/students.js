// Finding a student, and their whole paper.

import { wordsOf } from "./cards.js";
import { writeComment } from "./comments.js";
import { $, count, el, fill, number, readNumber } from "./dom.js";
import { ask, change, page } from "./server.js";

const MOST_LISTED = 40;
let known = { students: [], paper: null };
let chosen = null;
let loaded = Promise.resolve();
let rows = [];

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const wordsIn = (text) => plain(text).split(/[\s,]+/).filter(Boolean);
const totalOf = ({ total, absent }) => absent ? "No attempt" : (total === null ? "–" : number(total)) + (known.out_of ? ` / ${number(known.out_of)}` : "");

function problem(text = "") {
  Object.assign($("paper-problem"), { hidden: !text, textContent: text });
}

function load() {
  const asked = chosen;
  loaded = ask("students", asked === null ? [] : [["student", asked]]).then((reply) => {
    if (asked !== chosen) return;
    known = reply;
    draw();
  }, (error) => problem(error.message));
  return loaded;
}

// Enter opens the first, so "Ann" must come before Anna, and Anna before Joanna.
function matches() {
  const words = wordsIn($("student-search").value);
  const distance = ({ name, identifier }) => {
    const own = wordsIn(`${name} ${identifier}`);
    const from = (word) => own.includes(word) ? 0 : own.some((each) => each.startsWith(word)) ? 1
      : own.some((each) => each.includes(word)) ? 2 : Infinity;
    return words.reduce((sum, word) => sum + from(word), 0);
  };
  return known.students.map((each) => [distance(each), each]).filter(([far]) => far < Infinity)
    .sort((a, b) => a[0] - b[0]).map(([, each]) => each);
}

function draw() {
  const { paper } = known;
  const found = matches();
  $("paper").hidden = !paper;
  $("student-list").hidden = $("student-count").hidden = Boolean(paper);
  $("student-count").textContent = count(found.length, "student") + (found.length > MOST_LISTED ? `. The first ${MOST_LISTED} are listed.` : "");
  const listed = found.slice(0, MOST_LISTED);
  fill($("student-list"), listed, () => listed.map((each) => el("li", {},
    el("button", { onclick: () => openPaper(each.place) },
      el("span", { dir: "auto" }, each.name), el("small", {}, each.identifier), el("b", {}, totalOf(each))))));
  if (!paper) return;
  $("paper-name").textContent = paper.name;
  $("paper-total").textContent = `Total: ${totalOf(paper)}`;
  $("paper-remark").textContent = paper.remark;
  // The boxes are made once, so that a reply cannot wipe what is being typed into the next.
  fill($("paper-answers"), paper.answers.map(({ id, points }) => [id, points]), () => {
    rows = paper.answers.map(row);
    return rows.map((each) => each.node);
  });
  rows.forEach((each, index) => each.show(paper.answers[index]));
}

function row(answer) {
  const input = el("input", { inputMode: "decimal", size: 4, autocomplete: "off", ariaLabel: `Mark for: ${answer.title}` });
  const [whose, reads] = [el("small"), el("p", { className: "reads", dir: "auto" })];
  let shown = "";
  const show = (now, typedOver = false) => {
    answer = now;
    const mark = known.paper?.absent ? null : (now.mark ?? now.suggested);
    const text = mark === null ? "" : number(mark);
    if (typedOver || input.value === shown) input.value = text;
    shown = text;
    const source = now.doubtful ? "Suggested: check this" : now.verdict ? "Suggested" : "From the export";
    whose.textContent = mark === null ? "No mark" : now.mark !== null ? "Your mark" : source;
    reads.textContent = now.for_student && `The student reads: ${now.for_student}`;
  };
  input.onchange = async () => {
    const { id, question, points } = answer;
    const mark = input.value.trim() ? readNumber(input.value) : null;
    try {
      if (!(mark === null || mark <= points)) throw new Error(`Give a mark from 0 to ${number(points)}.`);
      problem();
      shown = input.value;
      await change("marks", { json: { quiz: page.state.quiz.id, question, points, marks: { [id]: mark }, apart: true } });
      await load();
    } catch (error) {
      problem(error.message);
      show(answer, true);
    }
  };
  const comment = () => writeComment(answer.question, [{ ...answer, name: known.paper.name }], load);
  const node = el("li", {},
    el("div", {},
      el("h4", { dir: "auto" }, answer.title),
      el("p", { className: `text ${answer.text ? "" : "blank"}`, dir: "auto" }, wordsOf(answer)),
      answer.references.length > 0 && el("p", { className: "quiet" }, "Model answer: ", el("bdi", {}, answer.references.join(" or "))),
      reads),
    el("div", { className: "stack" },
      el("span", {}, input, ` / ${number(answer.points)}`), whose,
      el("button", { className: "link", ariaLabel: `Comment on: ${answer.title}`, onclick: comment }, "Comment")));
  return { node, show };
}

async function openPaper(place) {
  chosen = place;
  await load();
  $("paper-name").focus();
}

function search() {
  const wasOpen = chosen !== null;
  chosen = known.paper = null;
  problem();
  draw();
  if (wasOpen) load();
}

export function drawStudents() {
  if ($("students-dialog").open && known.students.some((each) => each.total === null) && !page.state.work.busy) load();
}

$("student-search").oninput = search;
$("student-search").onkeydown = async (event) => {
  if (event.key === "Escape") {
    event.preventDefault(); // a search box would only empty itself
    $("students-dialog").close();
  }
  if (event.key !== "Enter") return;
  await loaded;
  if (matches().length) openPaper(matches()[0].place);
};
$("open-students").onclick = () => {
  [known, chosen, $("student-search").value] = [{ students: [], paper: null }, null, ""];
  search();
  $("students-dialog").showModal();
  load();
};
