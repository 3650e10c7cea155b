// Saving without a reload. The server makes every screen; this only puts it in place.
// Keys and clicks join one queue, so each acts on the screen that those before it led to.
"use strict";

const message = document.getElementById("message");
const dialog = document.querySelector("body > dialog");
let queue = Promise.resolve();
let round = 0; // rises to drop all that is queued
let waiting = 0; // the jobs in the queue
let ahead = 0; // those of them that are keys or clicks
let deaf = false; // whether keys are ignored, because they seem to be text
let released = Promise.resolve(); // settles once the mouse button is up
let asking = null; // the form whose change the dialog asks about
let served = sources(document);

function sources(page) {
  const parts = [...page.querySelectorAll("[data-part]")];
  return new Map(parts.map(part => [part.getAttribute("id"), part.outerHTML]));
}

function say(text, isError) {
  message.textContent = text;
  message.className = isError ? "error" : "";
  message.getAnimations().forEach(fading => fading.cancel());
  if (!isError) message.animate({ opacity: [1, 0] }, { delay: 2500, duration: 300, fill: "both" });
}

function stopListening(reason) {
  deaf = true;
  say(`${reason} Keys are off until you press Esc or click.`, true);
}

function enqueue(job, isInput = true) {
  const own = round;
  ahead += isInput;
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue
    .then(() => own === round && job())
    .catch(error => {
      round++;
      // The keys that were dropped may have been opening a box for the text that follows.
      if (ahead > isInput && !isBox(document.activeElement)) stopListening(error.message);
      else say(error.message, true);
    })
    .finally(() => {
      ahead -= isInput;
      document.body.setAttribute("aria-busy", --waiting > 0);
    });
}

const isBox = element => element.matches("input:not([type=checkbox]), textarea, select");
const boxesOf = form => [...form.querySelectorAll("input:not([type=hidden]), textarea")];
const isEdited = form => boxesOf(form).some(box => box.value !== box.defaultValue);
const unsaved = () => [...document.querySelectorAll("form[data-autosave]")].filter(isEdited);

async function request(address, body) {
  const failed = body ? "Not saved. " : "";
  const response = await fetch(address, body && { method: "POST", body }).catch(() => {
    throw new Error(`${failed}The app does not answer. Earlier changes are safe.`);
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok && response.status !== 409) {
    throw new Error(failed + (page.getElementById("error") ?? page.body).textContent);
  }
  await released; // A button that is replaced while it is pressed gets no click.
  return [page, response.url];
}

// Parts that did not change stay, with their scroll position. So does one that is being typed in.
function show(page, address, remember = true) {
  const fresh = sources(page);
  const moved = address !== location.href;
  const focused = document.activeElement;
  document.title = page.title;
  if (String([...fresh.keys()]) === String([...served.keys()])) {
    const inUse = moved ? [] : [...unsaved(), ...(isBox(focused) ? [focused] : [])];
    for (const [id, source] of fresh) {
      const part = document.getElementById(id);
      if (inUse.some(each => part.contains(each))) fresh.set(id, "");
      else if (source !== served.get(id)) part.replaceWith(page.getElementById(id));
    }
  } else {
    const opened = [...document.querySelectorAll("details[id][open]")].map(each => `#${each.id}`);
    for (const name of ["header", "main", "#last-change"]) {
      document.querySelector(name).replaceWith(page.querySelector(name));
    }
    opened.forEach(name => document.querySelector(name)?.setAttribute("open", ""));
  }
  served = fresh;
  if (moved) {
    if (remember) history.pushState(null, "", address);
    document.activeElement.blur();
    scrollTo(0, 0);
  } else if (focused.id && !focused.isConnected) {
    document.getElementById(focused.id)?.focus({ preventScroll: true });
    if (isBox(focused) && !isBox(document.activeElement)) stopListening("That box has gone.");
  }
}

function openDialog(content, form = null) {
  dialog.replaceChildren(content);
  dialog.showModal();
  dialog.focus();
  asking = form;
}

function closeDialog(isConfirmed) {
  dialog.close();
  dialog.replaceChildren();
  if (asking && (isConfirmed || !("reset" in asking.dataset))) asking.reset();
  asking = null;
  document.activeElement.blur();
}

// Returns false where the server first asks about the totals that would move.
async function send(form, body = new FormData(form)) {
  const typed = boxesOf(form).map(box => [box, box.value]);
  const before = served.get("last-change");
  const [page, address] = await request(form.action, new URLSearchParams(body)).catch(error => {
    boxesOf(form).find(box => box.value !== box.defaultValue)?.focus();
    throw error;
  });
  const question = page.getElementById("moves-ahead");
  if (question) {
    round++; // What was typed ahead is no answer to a question that had not been seen.
    openDialog(question, asking ?? form);
    return false;
  }
  if (dialog.contains(form)) closeDialog(true);
  else if ("reset" in form.dataset) form.reset();
  else for (const [box, value] of typed) box.defaultValue = value;
  if (form.contains(document.activeElement) && !isEdited(form)) document.activeElement.blur();
  show(page, address);
  const last = document.getElementById("last-change").textContent;
  if (!deaf) say(served.get("last-change") === before ? "" : `Saved. ${last}`);
  return true;
}

// Whatever was typed is saved before anything else is done. A box that fails keeps its text.
async function saveBoxes(except) {
  for (const form of dialog.open ? [] : unsaved()) {
    if (form !== except && !(await send(form))) return false;
  }
  return true;
}

async function visit(address) {
  if (!(await saveBoxes())) return;
  show(...(await request(address)));
  if (message.className && !deaf) say("");
}

async function submit(form, body) {
  if (await saveBoxes(form)) await send(form, body);
}

function commentOn(cell, line) {
  const row = document.querySelectorAll(`.code[data-cell="${cell}"] > .line`)[line - 1];
  if (row.nextElementSibling?.matches("form")) return row.nextElementSibling.elements.text.focus();
  const form = document.getElementById("line-comment").content.firstElementChild.cloneNode(true);
  const { text } = form.elements;
  form.elements.cell.value = cell;
  form.elements.line.value = line;
  text.defaultValue = row.nextElementSibling?.dataset.text ?? "";
  const close = () => isEdited(form) || text === document.activeElement || form.remove();
  text.addEventListener("blur", () => enqueue(() => released.then(close), false));
  row.closest("details")?.setAttribute("open", "");
  row.after(form);
  focusAtEnd(text);
}

function focusAtEnd(box) {
  box.closest("details")?.setAttribute("open", "");
  box.focus();
  box.matches("textarea") ? box.setSelectionRange(1e9, 1e9) : box.select?.();
}

// A click means what was on the screen. It is refused if earlier keys lead to another screen.
function enqueueHere(job) {
  const address = location.href;
  enqueue(() => {
    if (address === location.href) return job();
    round++;
    stopListening("The screen changed before that click, so it was not used.");
  });
}

document.addEventListener("pointerdown", () => {
  released = new Promise(settle => {
    addEventListener("pointerup", () => setTimeout(settle), { once: true });
    setTimeout(settle, 1000); // A list that drops down reports no release.
  });
});

document.addEventListener("click", event => {
  const { target } = event;
  const link = target.closest("a:not([target])");
  const row = target.closest(".code[data-cell] > .line");
  if (deaf) say("");
  deaf = false;
  // After a click with the mouse, Enter moves on and does not press the same thing again.
  if (event.detail) target.closest("a, button, summary")?.blur();
  if (target.closest("[data-close]") || (dialog.open && !asking)) {
    closeDialog();
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    enqueue(() => visit(link.href));
  } else if (row && (target.matches("button") || getSelection().isCollapsed)) {
    const [cell, line] = [row.parentElement.dataset.cell, row.firstElementChild.textContent];
    enqueueHere(async () => (await saveBoxes()) && commentOn(cell, line));
  } else if (target.matches("main img[src]") && !target.closest("a")) {
    openDialog(target.cloneNode());
  } else if (isBox(target) && ahead) {
    enqueueHere(() => (target.isConnected ? target : document.getElementById(target.id))?.focus());
  }
});

document.addEventListener("focusout", ({ target, relatedTarget }) => {
  if (!target.form?.matches("[data-autosave]") || target.form.contains(relatedTarget)) return;
  enqueue(() => saveBoxes(document.activeElement.form), false);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-autosave] select")) target.form.requestSubmit();
});

document.addEventListener("submit", event => {
  event.preventDefault();
  const body = new FormData(event.target, event.submitter);
  enqueueHere(() => submit(event.target, body));
});

dialog.addEventListener("cancel", () => closeDialog());

addEventListener("popstate", () => {
  const address = location.href;
  enqueue(async () => (await saveBoxes()) && show(...(await request(address)), false));
});

addEventListener("beforeunload", event => {
  if (waiting || unsaved().length) event.preventDefault();
});
