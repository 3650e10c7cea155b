// Keys. In a box they are text, and elsewhere they press whatever has that `data-key`.
"use strict";

const WORD_GAP = 300; // milliseconds, within which two letters are taken for a word
const ACTS = /^[fhuxy]$/; // The letters that save something, and so wait to see if a word follows.
let lastLetter = null; // such a letter, while it waits
let earlier = { all: [], found: [], place: -1 }; // the comments that can be reused

function withKey(key) {
  const offered = (dialog.open ? dialog : document).querySelectorAll("[data-key]");
  return [...offered].find(each => each.dataset.key.split(" ").includes(key));
}

function refuseText() {
  round++;
  stopListening("That looks like text, and no box is open.");
}

async function press(event, isWord) {
  const { key } = event;
  if (isBox(document.activeElement)) return type(document.activeElement, event);
  if (key === "Escape" && dialog.open) return closeDialog();
  if (await isWord) return refuseText();
  const target = withKey(key);
  if (target?.matches("a")) return visit(target.href);
  if (target?.matches("button")) return submit(target.form, new FormData(target.form, target));
  if (target) return focusAtEnd(target);
  if (/^[^ ]$/u.test(key)) refuseText();
}

// A key in a box: one that has its own meaning there, or one that had to wait for its box.
async function type(box, { key, ctrlKey, metaKey, shiftKey, pasted }) {
  const { form } = box;
  if (key === "Escape") {
    form?.reset();
    box.blur();
    if (message.className) say("");
  } else if (key === "Enter" && (ctrlKey || metaKey || !box.matches("textarea"))) {
    await finish(box);
  } else if (key === "Tab") {
    const boxes = form ? boxesOf(form) : [];
    const next = boxes[boxes.indexOf(box) + (shiftKey ? -1 : 1)];
    await (next ? focusAtEnd(next) : finish(box));
  } else if (key === "ArrowDown" && box.matches("textarea")) {
    await reuse(box);
  } else if (key === "Backspace") {
    document.execCommand("delete");
  } else if (pasted || /^(.|Enter)$/u.test(key)) {
    document.execCommand("insertText", false, pasted ?? key.replace("Enter", "\n"));
  }
}

async function finish(box) {
  const { form } = box;
  if (!form) {
    const first = document.querySelector("[data-found]:not([hidden]) a");
    return first && visit(first.href);
  }
  const empty = boxesOf(form).find(each => each.required && !each.value);
  if (empty) return empty.focus();
  if (form.matches("[data-autosave]") && !isEdited(form)) return box.blur();
  await submit(form, new FormData(form));
}

function actsInBox({ key, target, ctrlKey, metaKey }) {
  if (!target.matches("textarea")) return key === "Escape" || (key === "Enter" && !target.matches("select"));
  const isAtEnd = target.selectionStart === target.value.length;
  return key === "Escape" || (key === "Enter" && (ctrlKey || metaKey)) || (key === "ArrowDown" && isAtEnd);
}

// Settles as true if a second letter or a space follows at once. The same key again does not
// make a word, and nor does one of the keys for commenting and moving on.
function watchForWord(event) {
  const { key, timeStamp } = event;
  const soon = lastLetter && timeStamp - lastLetter.timeStamp < WORD_GAP;
  lastLetter?.settle(soon && /^[^\dcjk]$/u.test(key) && key !== lastLetter.key);
  lastLetter = null;
  if (!ACTS.test(key)) return false;
  return new Promise(settle => {
    lastLetter = { key, timeStamp, settle };
    setTimeout(settle, WORD_GAP, false);
  });
}

document.addEventListener("keydown", event => {
  const { key, target } = event;
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey) || event.getModifierState("AltGraph");
  if (event.isComposing || !(isPlain || key === "Enter")) return;
  if (!/^(.|Enter|Escape|Tab|Backspace|Arrow(Left|Right|Down))$/u.test(key)) return;
  if (deaf) {
    if (key === "Escape") say("");
    deaf = key !== "Escape";
    if (key !== "Tab") event.preventDefault();
    if (deaf || !dialog.open) return;
  }
  if (!ahead) { // The browser's own handling is then in order.
    const isOwn = key === "Enter" && target.matches("a, button, summary, [type=checkbox]");
    const isFree = isBox(target) ? !actsInBox(event) : isOwn || (!withKey(key) && !/^([^ ]|Escape)$/u.test(key));
    if (isFree) return;
  }
  event.preventDefault();
  const isHeldDown = event.repeat && !isBox(target) && (ahead || withKey(key)?.matches("button"));
  const isWord = watchForWord(event);
  if (!isHeldDown) enqueue(() => press(event, isWord));
});

document.addEventListener("paste", event => {
  if (!ahead) return;
  event.preventDefault();
  const pasted = event.clipboardData.getData("text/plain");
  enqueue(() => press({ key: "", pasted }));
});

// Earlier comments: those that fit the typed words are listed, and the down arrow takes the next.
async function offer(box) {
  const words = wordsOf(box.value);
  const all = await earlier.all;
  earlier.found = all.filter(([, tails]) => isFound(words, tails)).slice(0, 5).map(([text]) => text);
  earlier.place = -1;
  const rows = earlier.found.map(text => Object.assign(document.createElement("li"), { textContent: text }));
  box.form.querySelector(".earlier").replaceChildren(...rows);
}

async function reuse(box) {
  await earlier.offered;
  if (earlier.found.length) box.value = earlier.found[++earlier.place % earlier.found.length];
}

document.addEventListener("focusin", ({ target }) => {
  if (!target.matches("textarea")) return;
  const texts = fetch(target.dataset.earlier).then(response => response.json()).catch(() => []);
  earlier = { all: texts.then(all => all.map(text => [text, tailsOf(text)])), found: [] };
  earlier.offered = offer(target);
});

document.addEventListener("mousedown", event => {
  if (!event.target.matches(".earlier li")) return;
  event.preventDefault(); // The box keeps the focus.
  event.target.closest("form").querySelector("textarea").value = event.target.textContent;
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("textarea")) earlier.offered = offer(target);
  if (!target.matches("[type=search]")) return;
  const words = wordsOf(target.value);
  for (const row of document.querySelectorAll("[data-found]")) {
    row.tails ??= tailsOf(row.querySelector("a").textContent, row.dataset.found);
    row.hidden = !isFound(words, row.tails);
  }
});
