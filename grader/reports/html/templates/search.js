"use strict";
// The one search, for the pages and for `grade review`.
// It ignores case, accents and punctuation: "soren" is "Søren", and "obrien" is "O'Brien".
const loose = new Intl.Collator("en", { sensitivity: "base", ignorePunctuation: true });
const wordsOf = (text) => text.normalize("NFC").replaceAll("ı", "i").match(/[^\s,;()<>]+/g) ?? [];

// A match starts where a word or a number starts, after a number's leading zeros, or anywhere in a
// script without spaces. It does not start within a domain: "Ed" would find every .edu address.
function tailsOf(text, email = "") {
  const starts = /\p{Lo}|0|\p{N}+|[\p{Lu}\p{Ll}\p{M}]+|\p{S}/gu;
  const words = wordsOf(`${text} ${email.split("@")[0]}`);
  return [...words.flatMap((word) => [...word.matchAll(starts)].map((part) => word.slice(part.index))), email];
}

// Whether each of the typed words starts one of the tails. U+FFFF sorts after every letter.
function isFound(words, tails) {
  const starts = (tail, word) => loose.compare(tail, word) >= 0 && loose.compare(tail, `${word}\uffff`) < 0;
  return words.every((word) => tails.some((tail) => starts(tail, word)));
}
