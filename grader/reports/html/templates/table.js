"use strict";
// Only the first rows stay in the page, so that a class of thousands sorts and filters at once.
let limit = 100;
const section = document.getElementById("students");
const body = section.querySelector("tbody");
const search = section.querySelector("input");
const showAll = document.getElementById("show-all");
const headers = [...section.querySelectorAll("thead th")];
const collator = new Intl.Collator(undefined, { numeric: true });
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const rows = [...body.rows].map((element) => {
  const cells = [...element.cells];
  const keys = cells.map(({ dataset, textContent }) => (dataset.value ? +dataset.value : textContent));
  return { element, keys, text: folded(`${keys[0]} ${keys[3]} ${keys[1] < 0 ? cells[1].textContent : ""}`) };
});

function show() {
  const words = folded(search.value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
  const shown = found.slice(0, limit);
  body.replaceChildren();
  for (const row of shown) body.append(row.element);
  showAll.hidden = shown.length === found.length;
  const total = found.length === rows.length ? "" : " that match";
  section.querySelector("[role=status]").textContent = found.length
    ? `Showing ${shown.length} of ${found.length}${total}`
    : "No student matches";
}

function sort(header) {
  const column = header.cellIndex;
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  rows.sort((a, b) => sign * compare(a.keys[column], b.keys[column]));
  show();
}

function showEveryone() {
  limit = Infinity;
  show();
}

for (const header of headers) {
  header.querySelector("button")?.addEventListener("click", () => sort(header));
}
search.addEventListener("input", show);
showAll.addEventListener("click", showEveryone);
addEventListener("beforeprint", showEveryone);
search.hidden = false;
show();
