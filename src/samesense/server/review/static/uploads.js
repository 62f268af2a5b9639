// Files in: exports, keys and gradebooks, chosen or dropped.

import { $, tell } from "./dom.js";
import { change, complain, page } from "./server.js";

// The body is the files end to end; the query says where each one stops.
export async function send(path, files, query = []) {
  const body = new Blob(files);
  if (body.size > page.state.limit) {
    throw new Error(`That is over the limit of ${page.state.limit / 1e6} MB. Check that you chose the answers, or add the files one at a time.`);
  }
  const parts = files.flatMap((file) => [["name", file.name], ["size", file.size]]);
  return change(path, { body, query: [...parts, ...query] });
}

// The server may answer with a question, and then the files go again with the teacher's choice.
async function upload(path, files, choices = {}) {
  if (!files.length) return;
  tell([`Reading ${files.map((file) => file.name).join(", ")}…`]);
  try {
    tell((await send(path, files, Object.entries(choices))).notes);
  } catch (error) {
    const ask = { "other-quiz": askWhichQuiz, "which-attempt": askWhichAttempt }[error.code];
    if (!ask) return complain(error);
    tell([]);
    ask((choice) => upload(path, files, { ...choices, ...choice }), error.message);
  }
}

function askWhichQuiz(then, reason) {
  $("other-reason").textContent = reason;
  for (const [id, into] of [["other-new", "new"], ["other-merge", "same"]]) {
    $(id).onclick = () => {
      $("other-dialog").close();
      then({ into });
    };
  }
  $("other-dialog").showModal();
}

function askWhichAttempt(then) {
  $("attempt-form").onsubmit = ({ target }) => void then({ attempt: target.elements.attempt.value });
  $("attempt-dialog").showModal();
}

export function pick(kind, then) {
  const input = $(`pick-${kind}`);
  input.value = "";
  input.onchange = () => then([...input.files]);
  input.click();
  if (!document.querySelector("dialog[open]")) document.activeElement.blur();
}

for (const button of document.querySelectorAll("[data-pick]")) {
  const { pick: kind } = button.dataset;
  button.onclick = () => pick(kind, (files) => upload(kind === "key" ? "key-file" : "files", files));
}

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop" && !document.querySelector("dialog[open]")) upload("files", [...event.dataTransfer.files]);
  });
}
