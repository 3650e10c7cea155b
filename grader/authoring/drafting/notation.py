"""Reads shapes, types and ranges from a docstring or a type hint, by their notation alone."""

import re
from collections.abc import Collection, Iterator

Shape = tuple[str, ...]  # each length as an expression, such as `4 * H`

_TERM = r"\w+'*(?:\s*(?:[-+*]|//)\s*\w+'*)*"
_AXIS = rf"(?:\.\.\.?|\*\w*|{_TERM}(?: (?![xX] )\w+){{0,4}})"
_SYMBOL = r"(?:[b-zA-Z]|\w*[\d_]\w*)\b"  # which no word of a sentence looks like
_NAMED = r"(?P<named>(?i:shape|size|dim(?:ension)?)s?\W{0,4}(?:of |is )?|Tensor(?! )|array(?! ))"
_SHAPES = (
    rf"(?:{_NAMED}|(?<![\w\]]))[(\[] *(?P<axes>{_AXIS}(?:(?: *, *| [xX] ){_AXIS})* *,?) *[)\]]",
    rf"{_NAMED}?\b(?P<axes>{_TERM}(?: x {_TERM})+)",
)
_LENGTH = rf"(?:length|shape|size)[- ]({_SYMBOL})(?! ?[-+*x])|\b([b-zA-Z])[- ](?:dim|size)"
_COMPACT = r"\b(?![aeiou])(?:[A-Za-z]|\d+)(?:x(?:[A-Za-z]\d?|\d+))+\b"
_STARRED = r"(?:(?<=size )|(?<=shape )|(?<=dimension ))[\w+]+(?: ?\* ?[\w+]+)+"
_JAXTYPING = r"""\w\[[\w.]+, *['"]([^'"]*)['"]\]"""
_TYPES = {
    "bool": r"\b([Bb]ool(ean)?s?|(Bool|Byte)Tensor)\b",
    "int": r"\b([Uu]?[Ii]nt\d*|[Ii]ntegers?|long|(Long|Int)Tensor)\b",
    "float": r"\b([Ff]loats?\d*|[Ss]calar)\b",
    "array": r"(?i)array|tensors?\b",
    "arrays": r"(?i)\b(list|sequence)(\[| of )[\w.]*(array|tensor)",
    "list": r"\b([Ll]ist|Sequence)\b",
    "tuple": r"\b[Tt]uple\b",
    "other": r"^\W*(python )?(str|string|[Dd]ict|[Dd]ictionary|[Cc]allable|function)\b",
    "generator": r"\bGenerator\b",
}
_NOT_AXES = re.compile(
    r"(?i)\b(0|u?int\d*|float\d*|bool|str|scalar|optional|default|required|tensor|\w*array|list)\b"
)
_NUMBER = r"([-+]?\d+(?:\.\d+)?)"
_BETWEEN = r"(?<![\w.])(\d+) *(<=?|≤) *{}(?:\[[^]]*\])? *(<=?|≤) *(\w+(?: - \d)?)(?!\.\d)"


def passages(name: str, doc: str, others: Collection[str], is_array: bool = False) -> str:
    """What a docstring says of a parameter: its entries in lists, or else what follows its name."""
    doc, word = re.sub(r"(?ms)^\s*>>>.*?(\n\s*\n|\Z)", "\n", doc), re.escape(name)
    rest = "|".join(map(re.escape, [*others, "Returns", "returns"]))
    lead = r"(?:[-*] +|[:@](?:param|type) +(?:\S+ +)?|[A-Z]\w+: +)?[*`'\"]*(?:\w+, *)*"
    colon = r"\b[*`'\"]*(?:, *\w+)*(?= *[-:({]| +\[| shape)"
    found = []
    for entry in re.finditer(rf"(?m)^( *){lead}{word}{colon}", doc):
        deeper = rf"^.*(?:\n+(?! *{lead}(?:{rest}){colon}){entry[1]} +\S.*)*"
        found += re.findall(deeper, doc[entry.end() :])
    if not found or (is_array and not shapes_in(" ".join(found))):
        # It ends at the next parameter, unless that is an axis, or stands in one list with it.
        part = rf"\([^)]*\)|\[[^]]*\]|(?!\b(?:{rest})\b|\n\s*(?:[-\n]|\w+ *:))[^.;)\]]|\.(?=\w)"
        found += re.findall(rf"\b{word}\b(?!\[)`*(?:(?:,| and) `*\w+`*)*((?:{part})*)", doc)
    found += [each[0] for each in re.finditer(_BETWEEN.format(word), doc)]
    return " ".join(" ".join(found).split())


def shapes_in(text: str) -> list[Shape]:
    """The likeliest first."""
    return list(dict.fromkeys(filter(None, map(_shape, _lists_of_axes(_respelt(text))))))


def _respelt(text: str) -> str:
    """Without markup, and with ` x ` between the lengths of a product."""
    text = re.sub(r"\\(?:text|mathrm)\{(\w*)\}|(?<=_)\{(\w+)\}|[`$#]|:math:|\\(?=_)", r"\1\2", text)
    text = re.sub(r"\((\w+) *([-+]) *(\d)\)(?= ?[-x×*])", r"\1\2\3", " ".join(text.split()))
    text = re.sub(_COMPACT, lambda found: found[0].replace("x", "×"), text)
    text = re.sub(_STARRED, lambda found: found[0].replace("*", "×"), text)
    return re.sub(r" *(?:×|\\times|-by-) *|(?<=\b\w) by (?=\w\b)", " x ", text).replace("…", "...")


def _lists_of_axes(text: str) -> Iterator[list[str]]:
    yield from (axes.split() for axes in re.findall(_JAXTYPING, text))
    matches = [found for pattern in _SHAPES for found in re.finditer(pattern, text)]
    matches.sort(key=lambda m: (not m["named"], _has_words(m), m["axes"].isalnum()))
    for found in matches:
        axes = re.split(r" *, *| [xX] ", found["axes"].strip())
        has_symbol = any(re.fullmatch(_SYMBOL, each) for each in axes)
        is_list = "," in found["axes"] and ("array" in types_in(text) or not _has_words(found))
        if (found["named"] or has_symbol or is_list) and not any(map(_NOT_AXES.match, axes)):
            yield [re.sub(r"(?<=\w) (?=\w)", "_", each) for each in axes if each]
    yield from (["".join(found)] for found in re.findall(_LENGTH, text))


def _has_words(found: re.Match[str]) -> bool:
    return bool(re.search(r"\w\w \w\w", found["axes"]))


def _shape(axes: list[str]) -> Shape:
    """Any number of axes becomes one axis at either end, and none in the middle."""
    lengths = []
    for place, axis in enumerate(axes):
        if axis in ("...", "..", "*"):
            lengths += ["batch"] if place == 0 else ["rest"] * (place == len(axes) - 1)
            continue
        axis = re.sub(r"\b(\d+)(?=[^\W\d])", r"\1*", axis.lstrip("*").replace("'", "_out"))
        lengths.append(re.sub(r"\s*([-+*]|//)\s*", r" \1 ", axis))
    return tuple(lengths) if all(re.fullmatch(_TERM, each) for each in lengths) else ()


def types_in(text: str) -> set[str]:
    return {name for name, pattern in _TYPES.items() if re.search(pattern, text)}


def limits_in(text: str) -> tuple[str, ...]:
    """The least and the greatest whole number, as in `1 <= k[i] <= C`, `[0, C)` or `0 to 3`."""
    if found := re.search(_BETWEEN.format(r"\w+"), text):
        return str(int(found[1]) + (found[2] == "<")), found[4] + " - 1" * (found[3] == "<")
    if found := re.search(r"\[0[., ]+([A-Za-z]\w*)\)|\b0[1., ]+(?:to )?([A-Za-z]\w*) *- *1", text):
        return "0", f"{found[1] or found[2]} - 1"
    found = re.search(r"(?<![\w.])(\d+)(?:[, ]*\.\.+[, ]*| to )((?:\d+|\w)\b)(?!\.\d)", text)
    return found.groups() if found else ()


def range_in(text: str) -> tuple[float, float] | None:
    """One such as `[0, 1]`, which no shape could be."""
    for low, high in re.findall(rf"(?<!\w)[(\[]{_NUMBER}, *{_NUMBER}[)\]]", text):
        if float(low) < min(1, float(high)):
            return float(low), float(high)
    return None


def values_in(text: str) -> list[int]:
    """Those of a set such as `{-1, +1}`, or else 1 and 0 or -1 if it has no other numbers."""
    if found := re.search(r"\{[-+]?\d+(?:, *[-+]?\d+)+\}", text):
        return sorted(map(int, re.findall(r"-?\d+", found[0])))
    text = re.sub(r"[(\[][^ ()]*(, *[^ ()]*)+[)\]]", "", text)
    values = sorted({*map(int, re.findall(r"(?<![-\w.])[-+]?\d+(?![-\w]|\.\d)", text))})
    return values if values in ([0, 1], [-1, 1]) else []
