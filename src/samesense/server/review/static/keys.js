// The keyboard. The help dialog in index.html lists these.

import { $ } from "./dom.js";
import { actions, enterGroup, leaveGroup, move, resumeTyping, sortAgain, startTyping } from "./groups.js";
import { open, page } from "./server.js";

let lastDigit = ""; // until another key or a click, however slowly the teacher types

function turn(by) {
  const { questions, question } = page.state;
  const next = questions[questions.findIndex((each) => each.id === question.id) + by];
  return next && open({ question: next.id });
}

const MOVES = { ArrowDown: () => move(1), ArrowUp: () => move(-1), j: () => move(1), k: () => move(-1) };
const KEYS = {
  ...MOVES,
  ".": point,
  ",": point,
  ArrowRight: enterGroup,
  ArrowLeft: leaveGroup,
  Escape: () => ($("message").hidden ? leaveGroup() : $("dismiss").click()),
  Enter: actions.accept,
  Delete: actions.clear,
  Backspace: actions.clear,
  f: () => actions.give(page.state.question.points),
  u: () => $("undo").onclick(),
  n: () => turn(1),
  p: () => turn(-1),
  s: sortAgain,
  m: () => $("edit-key").click(),
  d: () => $("open-download").click(),
  h: () => $("hide-names").click(),
  "?": () => $("help-dialog").showModal(),
};

function point({ before }) {
  if (before) resumeTyping(`${before}.`);
  else startTyping("0.");
}

function digit({ key }) {
  // Where the question has 10 points or more, a 1 may be the start of 10.
  if (key !== "0" && key * 10 <= page.state.question.points) return startTyping(key);
  if (key <= page.state.question.points) lastDigit = key;
  actions.give(Number(key));
}

// A key typed while the next question loads is meant for that question, so it waits.
let loading = null;
function inTurn(act) {
  const result = loading ? loading.then(act) : act();
  if (!(result instanceof Promise)) return;
  const own = (loading = result.catch(console.error).then(() => {
    if (loading === own) loading = null;
  }));
}

addEventListener("keydown", (event) => {
  const { target } = event;
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (!page.state?.quiz || document.querySelector("dialog[open]")) return;
  if (target.matches("#other-mark") && key === "Escape") return leaveGroup();
  if (target.matches("#other-mark, select") || (target.matches("button, input") && key === "Enter")) return;
  if ((event.ctrlKey || event.metaKey) && key === "z" && !event.shiftKey) key = "u";
  else if (event.ctrlKey || event.metaKey || event.altKey) return;

  const act = /^\d$/.test(key) ? digit : KEYS[key];
  if (!act) return;
  event.preventDefault();
  if (event.repeat && !(key in MOVES)) return; // a key held down must not mark the whole list
  inTurn(() => {
    const before = lastDigit;
    lastDigit = "";
    return act({ key, before });
  });
});
addEventListener("pointerdown", () => (lastDigit = ""));
