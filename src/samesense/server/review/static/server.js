// What the server last said, and the requests that change it.

import { $, tell } from "./dom.js";

export const page = { state: null, draw() {} };

// The address says which quiz and question are open, so a reload comes back to them.
const place = new URLSearchParams(location.hash.slice(1));
if (!/^\d{1,9}$/.test(place.get("quiz"))) place.delete("quiz");
let queue = Promise.resolve();
let waiting = 0;
let failed = false;

async function request(path, { json, body, query = [] } = {}) {
  const options = json ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } } : { body };
  let response;
  try {
    const url = `/api/${path}?${new URLSearchParams([...place, ...query])}`;
    response = await fetch(url, { method: options.body ? "POST" : "GET", ...options });
  } catch {
    $("offline").hidden = false;
    throw new Error("That was not saved, because samesense is not running.");
  }
  $("offline").hidden = true;
  if (response.ok) return response.json();
  const { error, code } = await response.json().catch(() => ({}));
  const message = error ?? "That did not work. The window where you started samesense says why.";
  throw Object.assign(new Error(message), { code });
}

// Requests go one at a time and in order, so that fast typing cannot overtake itself.
// The page is redrawn after the last, since an earlier reply lacks the later marks.
export function change(path, options) {
  const saves = Boolean(options) && options.saves !== false;
  waiting += 1;
  if (saves) $("saved").textContent = "Saving…";
  const reply = queue.then(() => request(path, options)).then((result) => {
    if (result?.open) goTo(result.open);
    if (saves) failed = false;
    return result;
  });
  queue = reply.catch(() => (failed ||= saves && (path === "marks" || !$("offline").hidden))).then(async () => {
    const state = waiting === 1 && (await request("state").catch(() => null));
    waiting -= 1;
    if (waiting) return;
    if (state) adopt(state);
    $("saved").textContent = failed ? "Not saved" : page.state?.quiz ? "Saved" : "";
    if (page.state) page.draw();
  }).catch(console.error);
  return reply;
}

export const settled = () => queue;
export const complain = (error) => tell([error.message], "problem");

export async function open(where) {
  queue = queue.then(() => goTo(where));
  await change("pulse").catch(() => {});
  await queue;
}

function goTo({ quiz = page.state.quiz.id, question = "" }) {
  place.set("quiz", quiz);
  place.set("question", question);
  history.replaceState(null, "", `#${place}`);
}

function adopt(state) {
  page.state = state;
  if (state.notes.length) tell(state.notes);
  if (state.quiz) goTo({ quiz: state.quiz.id, question: state.question?.id });
}

// Notices the model's progress, and changes made in another tab.
export async function watch() {
  if (!waiting) {
    const pulse = await request("pulse").catch(() => null);
    if (pulse && !waiting && pulse.stamp !== page.state?.stamp) await change("pulse").catch(() => {});
  }
  setTimeout(watch, page.state?.work?.busy ? 400 : 1500);
}

addEventListener("beforeunload", (event) => {
  if ($("saved").textContent === "Saving…") event.preventDefault();
});
