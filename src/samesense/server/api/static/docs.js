// Draws openapi.json as a page.

import { $, el } from "./dom.js";

const api = await (await fetch("openapi.json")).json();
const types = api.components.schemas;
const nameOf = (schema) => schema.$ref.split("/").pop();
const bodyOf = (message) => message?.content?.["application/json"].schema;
const between = (lists, text) => lists.flatMap((list, at) => (at ? [text, ...list] : list));

function typeParts(schema) {
  if (schema.$ref) return [el("a", { href: `#${nameOf(schema)}` }, nameOf(schema))];
  if (schema.anyOf) return between(schema.anyOf.map(typeParts), " or ");
  if (schema.enum) return [schema.enum.map((each) => JSON.stringify(each)).join(" or ")];
  if (schema.type !== "array") return [schema.type];
  const items = schema.prefixItems?.map(typeParts) ?? [typeParts(schema.items), ["…"]];
  return ["[", ...between(items, ", "), "]"];
}

const type = (schema) => el("code", {}, ...typeParts(schema));

function example(schema) {
  if (!schema.$ref) return schema.examples?.[0];
  const fields = Object.entries(types[nameOf(schema)].properties);
  return Object.fromEntries(fields.map(([name, field]) => [name, example(field)]));
}

function fields({ properties, required = [] }) {
  const rows = Object.entries(properties).map(([name, field]) => {
    const usual = "default" in field ? `Default: ${JSON.stringify(field.default)}` : "Optional";
    const notes = [field.description, !required.includes(name) && usual].filter(Boolean);
    const cells = [type(field), notes.join(". ")].map((cell) => el("td", {}, cell));
    return el("tr", {}, el("th", { scope: "row" }, el("code", {}, name)), ...cells);
  });
  return el("table", {}, ...rows);
}

// Descriptions put names in backticks.
const prose = (text = "") =>
  el("p", {}, ...text.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part)));

function route(verb, path, operation) {
  const [takes, gives] = [operation.requestBody, operation.responses[200]].map(bodyOf);
  const command = [
    `curl ${new URL(`.${path}`, location.href)}`,
    api.security && `-H "Authorization: Bearer $SAMESENSE_API_KEY"`,
    takes && `-d '${JSON.stringify(example(takes))}'`,
  ];
  return el(
    "section",
    { class: "card" },
    el("h2", {}, `${verb.toUpperCase()} ${path}`),
    prose(operation.description),
    takes && fields(types[nameOf(takes)]),
    gives && el("p", {}, "Returns ", type(gives)),
    el("pre", {}, command.filter(Boolean).join(" ")),
  );
}

$("description").textContent = api.info.description;
for (const [path, verbs] of Object.entries(api.paths)) {
  for (const [verb, operation] of Object.entries(verbs)) $("routes").append(route(verb, path, operation));
}
for (const [status, reply] of Object.entries(api.paths["/compare"].post.responses)) {
  if (status === "200") continue;
  $("errors").append(el("li", {}, `${status} `, type(bodyOf(reply)), `: ${reply.description}`));
}
for (const [name, schema] of Object.entries(types)) {
  if (name.endsWith("Request")) continue; // shown under its route
  const parts = [el("h3", {}, name), prose(schema.description), fields(schema)];
  $("types").append(el("section", { class: "card", id: name }, ...parts));
}
