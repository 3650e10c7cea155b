"use strict";
const search = document.querySelector("#grades input");
const rows = [...document.querySelectorAll("#grades details")];
const tails = rows.map((row) => tailsOf(`${row.querySelector("span").textContent} ${row.dataset.ids}`, row.dataset.email));

function filter() {
  const words = wordsOf(search.value);
  rows.forEach((row, index) => (row.hidden = !isFound(words, tails[index])));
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
