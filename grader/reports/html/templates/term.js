"use strict";
const search = document.querySelector("#grades input");
const rows = [...document.querySelectorAll("#grades details")];
const textOf = (row) => `${row.querySelector("summary span").textContent} ${row.dataset.ids}`;

function filter() {
  const matches = searchFor(search.value);
  for (const row of rows) row.hidden = !matches(textOf(row));
}

search.hidden = false;
search.addEventListener("input", filter);
for (const link of document.querySelectorAll("#behind a")) {
  link.addEventListener("click", () => {
    search.value = "";
    filter();
    document.querySelector(link.hash).open = true;
  });
}
