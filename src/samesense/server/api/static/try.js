// Sends the two texts to /compare, and shows the answer.

import { ruleCard } from "./curves.js";
import { $, el } from "./dom.js";

const EXAMPLES = {
  "a negation": ["The theory is applicable here.", "The theory is not applicable here."],
  "a unit": ["Take 5 mg twice a day.", "Take 5 g twice a day."],
  "a rewording": ["How do I reset my password?", "How can I reset my password?"],
  "swapped roles": ["The dog chased the cat.", "The cat chased the dog."],
};
const FAINT = 0.005; // a rule this weak would show as 0.00

let asking = new AbortController();

async function call(path, body, signal) {
  const key = $("key").value.trim();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (!/^[!-~]*$/.test(key)) throw new Error("A key has only ASCII characters, and no spaces.");
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(path, { ...options, headers, signal }).catch(() => {
    throw new Error("The server does not answer. Is `samesense serve` still running?");
  });
  const content = await reply.json();
  if (reply.status === 401) {
    $("key-field").hidden = false;
    $("key").focus();
    throw new Error(key ? "That is not this server's key." : "This server needs its API key.");
  }
  if (!reply.ok) throw new Error(content.error);
  return content;
}

// Spans count code points, as Python does; a string's own indices would split an emoji.
function highlighted(text, spans) {
  const points = [...text];
  const parts = [];
  let at = 0;
  for (const { start, end, kind } of spans.sort((a, b) => a.start - b.start)) {
    const from = Math.max(at, start);
    if (end <= from) continue;
    const look = { title: kind };
    parts.push(points.slice(at, from).join(""), el("mark", look, points.slice(from, end).join("")));
    at = end;
  }
  return [...parts, points.slice(at).join("")];
}

function show(texts, result, ruleSet) {
  $("result").dataset.verdict = $("verdict").textContent = result.verdict;
  $("unsure").hidden = !result.unsure;
  $("scores").replaceChildren(
    ...["similarity", "probability"].flatMap((name) => [
      el("dt", {}, name),
      el("dd", {}, result[name].toFixed(2)),
    ]),
  );
  $("reason").textContent = result.reason;
  for (const side of ["a", "b"]) {
    const own = result.evidence.filter((span) => span.side === side);
    $(`marked-${side}`).replaceChildren(...highlighted(texts[side], own));
  }
  const fired = result.rules.filter((each, place) => place === 0 || each.strength >= FAINT);
  $("fired").hidden = !fired.length;
  $("rules").replaceChildren(...fired.map((each) => ruleCard(each, result.signals, ruleSet)));
  $("signature").textContent = result.signature;
}

async function compare(event) {
  event.preventDefault();
  asking.abort();
  const { signal } = (asking = new AbortController());
  const texts = { a: $("a").value, b: $("b").value };
  $("result").ariaBusy = "true";
  let problem = "";
  try {
    const result = await call("compare", { ...texts, explain: true }, signal);
    show(texts, result, await call("rules", null, signal));
  } catch (error) {
    if (signal.aborted) return;
    problem = error.message;
  }
  $("problem").textContent = problem;
  $("problem").hidden = !problem;
  $("result").hidden = Boolean(problem);
  $("result").ariaBusy = "false";
}

$("form").addEventListener("submit", compare);
$("form").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});
for (const [name, texts] of Object.entries(EXAMPLES)) {
  const button = el("button", { type: "button" }, name);
  button.addEventListener("click", () => {
    [$("a").value, $("b").value] = texts;
    $("form").requestSubmit();
  });
  $("examples").append(button);
}
