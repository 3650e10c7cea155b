// Keys, and saving without a reload. The server makes every screen; this only puts it in place.
"use strict";

const message = document.getElementById("message");
let queue = Promise.resolve();
let round = 0; // rises after a failure, so that the keys which were pressed behind it are dropped
let waiting = 0;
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

// One thing at a time, so that a key always acts on the answer that the keys before it led to.
function enqueue(job) {
  const own = round;
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue
    .then(() => own === round && job())
    .catch(error => {
      round++;
      say(error.message, true);
    })
    .finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
}

async function request(address, body) {
  const failed = body ? "Not saved. " : "";
  const response = await fetch(address, body && { method: "POST", body }).catch(() => {
    throw new Error(`${failed}The app has stopped: run grade review again. Earlier changes are safe.`);
  });
  const text = await response.text();
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!response.ok) throw new Error(failed + (page.getElementById("error") ?? page.body).textContent);
  return [page, response.url];
}

// Parts that did not change stay, with their scroll position and whatever is being typed in them.
function show(page, address, remember = true) {
  const fresh = sources(page);
  const moved = address !== location.href;
  const focused = document.activeElement.id;
  document.title = page.title;
  if (String([...fresh.keys()]) === String([...served.keys()])) {
    for (const [id, source] of fresh) {
      if (source !== served.get(id)) document.getElementById(id).replaceWith(page.getElementById(id));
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
  } else if (focused && document.activeElement === document.body) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

function saving(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  return async () => {
    const before = served.get("last-change");
    const [page, address] = await request(form.action, body);
    if ("reset" in form.dataset) {
      form.reset();
      if (form.contains(document.activeElement)) document.activeElement.blur();
    }
    show(page, address);
    const last = document.getElementById("last-change").textContent;
    say(served.get("last-change") === before ? "" : `Saved. ${last}`);
  };
}

function opening(address) {
  return async () => {
    show(...(await request(address)));
    if (message.className) say("");
  };
}

function withKey(key) {
  return [...document.querySelectorAll("[data-key]")].find(each => each.dataset.key.split(" ").includes(key));
}

function isField(element) {
  return element.matches("input:not([type=checkbox]), textarea, select");
}

function press(key) {
  if (isField(document.activeElement)) { // typed while the key that leads to the field was waiting
    if (key === "Enter") document.activeElement.blur();
    else if (key === "Backspace") document.execCommand("delete");
    else if (key.length === 1) document.execCommand("insertText", false, key);
    return;
  }
  const target = withKey(key);
  if (!target) return;
  if (target.matches("a")) return opening(target.href)();
  if (target.matches("button")) return saving(target.form, target)();
  target.closest("details")?.setAttribute("open", "");
  target.focus();
  target.matches("textarea") ? target.setSelectionRange(1e9, 1e9) : target.select();
}

document.addEventListener("keydown", event => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isField(target)) {
    const done = key === "Enter" && !event.shiftKey && target.form && "autosave" in target.form.dataset;
    if (done || key === "Escape") {
      event.preventDefault();
      target.blur(); // which saves
    }
  } else if (key === "Enter" && target.matches("a, button, summary")) {
    // Reached with Tab, so Enter belongs to it.
  } else if (withKey(key) || (waiting && /^(.|Enter|Backspace|Arrow(Left|Right))$/u.test(key))) {
    event.preventDefault();
    const isHeldDown = event.repeat && (waiting || withKey(key).matches("button"));
    if (!isHeldDown) enqueue(() => press(key));
  }
});

document.addEventListener("click", event => {
  const link = event.target.closest("a:not([target])");
  const number = event.target.closest("button.number");
  // After a click with the mouse, Enter moves on and does not press the same thing again.
  if (event.detail) event.target.closest("a, button, summary")?.blur();
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    enqueue(opening(link.href));
  } else if (number) {
    const [cell, line] = [number.closest(".code").dataset.cell, number.textContent];
    enqueue(() => commentOn(cell, line));
  }
});

function commentOn(cell, line) {
  const row = document.querySelectorAll(`.code[data-cell="${cell}"] > .line`)[line - 1];
  if (row.nextElementSibling?.matches("form")) return row.nextElementSibling.elements.text.focus();
  const form = document.getElementById("line-comment").content.firstElementChild.cloneNode(true);
  const { text } = form.elements;
  form.elements.cell.value = cell;
  form.elements.line.value = line;
  if (row.nextElementSibling?.matches(".remark")) text.defaultValue = row.nextElementSibling.textContent;
  text.addEventListener("blur", () => text.value === text.defaultValue && setTimeout(() => form.remove()));
  row.closest("details")?.setAttribute("open", "");
  row.after(form);
  text.focus();
}

document.addEventListener("change", ({ target }) => {
  if (target.form && "autosave" in target.form.dataset) enqueue(saving(target.form));
});

document.addEventListener("submit", event => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  enqueue(saving(event.target, event.submitter));
});

addEventListener("popstate", () => enqueue(async () => show(...(await request(location.href)), false)));

addEventListener("beforeunload", event => {
  const field = document.activeElement;
  const isTyping = field.form && "autosave" in field.form.dataset && field.value !== (field.defaultValue ?? field.value);
  if (waiting || isTyping) event.preventDefault();
});
