// What surrounds the answers: the quiz, its questions, the model answer and the histogram.

import { shownMark } from "./cards.js";
import { $, count, el, fill, highlighted, number } from "./dom.js";
import { inTurn } from "./keys.js";
import { open } from "./server.js";

const MOST_BARS = 11;
let shown = null;

const goTo = ({ id }) => inTurn(() => open({ question: id }));

export function drawQuiz({ quiz, quizzes, questions, question }) {
  fill($("quizzes"), [quizzes, quiz.id], () =>
    quizzes.map(({ id, name }) => el("option", { value: id, selected: id === quiz.id }, name)));
  $("hide-names").checked = quiz.hide_names;
  // The open question's counts follow the marks at once, before the server has them.
  const answers = Object.values(question.answers);
  Object.assign(questions.find((each) => each.id === question.id), {
    marked: answers.filter((answer) => answer.mark !== null).length,
    doubtful: answers.filter((answer) => answer.doubtful).length,
    unmarked: answers.filter((answer) => answer.doubtful && answer.suggested === null).length,
    proposals: answers.filter((answer) => answer.proposal).length,
  });
  fill($("questions"), [questions, question.id], () => questions.map((each, index) => {
    const [className, words] = progressOf(each);
    const current = each.id === question.id;
    return el("li", {}, el("button", { ariaCurrent: String(current), title: each.title, onclick: () => goTo(each) },
      el("b", {}, index + 1), el("span", { dir: "auto" }, each.title), el("small", { className }, words)));
  }));
  if (shown !== question.id) $("questions").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  shown = question.id;
}

function progressOf({ status, total, marked, doubtful, proposals }) {
  if (status === "left-out") return ["", "Left out"];
  if (marked === total) return ["done", "✓ All marked"];
  if (status === "working") return ["", "Reading the answers…"];
  const also = proposals ? ` · ${count(proposals, "proposal")}` : "";
  if (doubtful) return ["todo", status === "ready" ? `${doubtful} to check${also}` : `${doubtful} with no suggestion`];
  return ["done", `✓ None to check${also}`];
}

export function drawQuestion({ questions, question, work }, chosen) {
  const index = questions.findIndex((each) => each.id === question.id);
  const answers = Object.values(question.answers);
  $("position").textContent = `Question ${index + 1} of ${questions.length} · ${count(question.points, "point")}`
    + (question.kind ? ` · ${question.kind}, not marked by meaning` : "");
  $("title").textContent = question.title;
  $("title").classList.toggle("long", question.title.length > 75);
  $("reference-box").hidden = !question.key;
  $("no-key").hidden = Boolean(question.key);
  $("no-key-text").textContent = question.status === "left-out"
    ? "This question has 0 points, so it is left out."
    : answers.some((answer) => answer.doubtful) ? "Give a model answer, and samesense will suggest the marks."
    : "This question has no model answer, and needs none.";
  fill($("references"), [question.key, chosen?.reference, chosen?.reference_spans], () => references(question.key, chosen));

  const working = question.status === "working";
  $("working").hidden = !working;
  $("status").hidden = $("groups").hidden = working;
  $("working-text").textContent = work.total
    ? `Reading the answers: ${work.done} of ${work.total}`
    : "Getting ready. The very first time, this downloads the marking model, which can take a few minutes.";
  if (work.total) Object.assign($("progress"), { max: work.total, value: work.done });
  else $("progress").removeAttribute("value");
  $("failed").hidden = question.status !== "failed";
  $("failed-text").textContent = question.error;

  const doubtful = answers.filter((answer) => answer.doubtful).length;
  const marked = answers.filter((answer) => answer.mark !== null).length;
  $("left").textContent = `${doubtful ? `${doubtful} to check` : "Nothing doubtful left"} · ${marked} of ${answers.length} marked by you`;
  const next = questions[index + 1] ?? questions.find((each) => each !== questions[index] && (each.doubtful || each.status === "working"));
  $("sort").hidden = !doubtful || !marked;
  $("onward").hidden = doubtful > 0;
  $("onward").textContent = next ? (next === questions[index + 1] ? "Next question →" : `Back to question ${questions.indexOf(next) + 1}`) : "Finish and download";
  $("onward").onclick = () => (next ? goTo(next) : $("open-download").click());
  $("chart").hidden = !question.points;
  if (question.points) drawHistogram(answers, question.points);
}

function references(key, chosen) {
  if (!key) return [];
  const texts = key.references.length ? key.references : key.key_points.map((point) => point.text);
  return texts.map((text, index) => el("p", { dir: "auto" },
    index > 0 && key.references.length > 0 && el("i", { className: "quiet" }, "or "),
    ...highlighted(text, text === chosen?.reference ? chosen.reference_spans : [])));
}

function drawHistogram(answers, points) {
  const marks = answers.filter((answer) => shownMark(answer) !== null && !(answer.absent && !answer.mark));
  const fits = (gap) => marks.every((answer) => Number.isInteger(shownMark(answer) / gap));
  const gaps = [1, 0.5, 0.25].filter((gap) => points / gap < MOST_BARS && Number.isInteger(points / gap));
  const gap = gaps.find(fits) ?? gaps.at(-1) ?? points / (MOST_BARS - 1);
  const bars = Array.from({ length: Math.round(points / gap) + 1 }, (_, at) => ({ mark: at * gap, yours: 0, suggested: 0 }));
  for (const answer of marks) {
    bars[Math.min(bars.length - 1, Math.round(shownMark(answer) / gap))][answer.mark === null ? "suggested" : "yours"] += 1;
  }
  const total = (bar) => bar.yours + bar.suggested;
  const tallest = Math.max(1, ...bars.map(total));
  const part = (bar, className) => {
    const node = el("i", { className });
    node.style.height = `${(76 * bar[className]) / tallest}%`;
    return node;
  };
  $("histogram").ariaLabel = bars.map((bar) => `${count(total(bar), "student")} with ${number(bar.mark)}`).join(", ");
  fill($("histogram"), bars, () => bars.map((bar, index) => el("div", { className: "bar" },
    el("div", {}, total(bar) > 0 && total(bar), part(bar, "suggested"), part(bar, "yours")),
    el("b", {}, (bars.length < 8 || index % 2 === 0) && number(bar.mark)))));
  const sum = marks.reduce((all, answer) => all + shownMark(answer), 0);
  $("average").textContent = marks.length ? `Average ${(sum / marks.length).toFixed(1)}` : "";
}
