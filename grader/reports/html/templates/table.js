"use strict";
// Only the first rows stay in the page, so that a class of thousands sorts and filters at once.
const FIRST_ROWS = 100;
const [STUDENT, SCORE, STRIP, EXERCISE, TO_FIX] = [0, 1, 2, 3, 4];
const section = document.getElementById("students");
const [table, body, search, select, status] = ["table", "tbody", "input", "select", "[role=status]"]
  .map((selector) => section.querySelector(selector));
const showAll = document.getElementById("show-all");
const anyScore = document.getElementById("any-score");
const headers = [...section.querySelectorAll("thead th")];
const bars = [...document.querySelectorAll(".histogram button")];
const folds = [...document.querySelectorAll("details")];
const order = new Intl.Collator(undefined, { numeric: true });
const view = { words: "", exercise: "", bin: "", column: null, sign: 1, all: false, open: [], top: 0 };
const rows = [...body.rows].map((element) => ({ element, cells: element.cells }));

function matches(row, words) {
  const { cells, element } = row;
  if (words.length && !row.tails) {
    const unmarked = cells[SCORE].matches(".quiet") ? cells[SCORE].firstChild.textContent : "";
    const text = `${cells[STUDENT].textContent} ${unmarked} ${cells[TO_FIX].textContent}`;
    row.tails = tailsOf(text, element.dataset.email);
  }
  return isFound(words, row.tails);
}

function fillExerciseColumn() {
  table.classList.toggle("one-exercise", Boolean(view.exercise));
  headers[EXERCISE].firstChild.textContent = view.exercise;
  if (!view.exercise) return;
  for (const { cells } of rows) {
    const square = cells[STRIP].children[select.selectedIndex - 1];
    const text = square?.title.slice(view.exercise.length + 2) ?? "";
    const link = text && cells[STUDENT].querySelector("a")?.cloneNode();
    if (link) {
      link.hash = `class-${view.exercise}`;
      link.textContent = text;
    }
    cells[EXERCISE].replaceChildren(link || text);
    cells[EXERCISE].dataset.value = Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text);
  }
}

function sorted(found) {
  for (const header of headers) header.removeAttribute("aria-sort");
  if (view.column === null) return found;
  headers[view.column].setAttribute("aria-sort", view.sign > 0 ? "ascending" : "descending");
  const key = ({ dataset, textContent }) => (dataset.value ? +dataset.value : textContent);
  const compare = (a, b) => (typeof a === "number" ? a - b : order.compare(a, b));
  const keyed = found.map((row) => [key(row.cells[view.column]), row]);
  return keyed.sort(([a], [b]) => view.sign * compare(a, b)).map(([, row]) => row);
}

function show(everyone = view.all) {
  const words = wordsOf(view.words);
  const found = rows.filter((row) => (!view.bin || row.element.dataset.bin === view.bin) && matches(row, words));
  const shown = sorted(found).slice(0, everyone ? Infinity : FIRST_ROWS);
  body.replaceChildren();
  for (const row of shown) body.append(row.element);
  showAll.hidden = shown.length === found.length;
  anyScore.hidden = !view.bin;
  anyScore.textContent = `Score: ${bars[view.bin]?.dataset.scope} ✕`;
  for (const bar of bars) bar.setAttribute("aria-pressed", bar.value === view.bin);
  const total = found.length === rows.length ? "" : " that match";
  status.textContent = found.length ? `Showing ${shown.length} of ${found.length}${total}` : "No student matches";
}

// The view is kept for this tab, because a browser loads a file afresh on the way back to it.
function change(changes) {
  Object.assign(view, changes);
  if ("exercise" in changes) fillExerciseColumn();
  show();
  remember();
}

function remember() {
  view.open = folds.flatMap((fold, index) => (fold.open ? [index] : []));
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify(view));
  } catch {} // storage is turned off
}

function restore() {
  try {
    Object.assign(view, JSON.parse(sessionStorage.getItem(location.pathname)));
  } catch {}
  search.value = view.words;
  select.value = view.exercise;
  // A regrade may have rewritten the page since.
  if (select.selectedIndex < 0) Object.assign(view, { exercise: (select.value = ""), column: null });
  if (!bars.length) view.bin = "";
  fillExerciseColumn();
  show();
  for (const index of view.open) folds[index]?.setAttribute("open", "");
  if (location.hash === "#back") scrollTo(0, view.top);
}

for (const header of headers) {
  const column = header.cellIndex;
  const sort = () => change({ column, sign: view.column === column ? -view.sign : 1 });
  header.querySelector("button")?.addEventListener("click", sort);
}
for (const bar of bars) {
  bar.addEventListener("click", () => {
    change({ bin: bar.value, words: (search.value = "") });
    anyScore.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}
anyScore.addEventListener("click", () => {
  change({ bin: "" });
  search.focus();
});
search.addEventListener("input", () => change({ words: search.value }));
select.addEventListener("change", () =>
  change({ exercise: select.value, column: select.value ? EXERCISE : null, sign: 1 }),
);
showAll.addEventListener("click", () => {
  change({ all: true });
  // The button is gone, so the focus moves on to the first of the new rows.
  const cell = body.rows[FIRST_ROWS].cells[STUDENT];
  cell.tabIndex = -1;
  (cell.querySelector("a") ?? cell).focus();
});
addEventListener("pagehide", () => {
  view.top = scrollY;
  remember();
});
addEventListener("beforeprint", () => show(true));
addEventListener("afterprint", () => show());
section.querySelector(".filters").hidden = false;
restore();
