"""Reads shapes, types and ranges from a docstring or a type hint, by their notation alone."""

import re
from collections.abc import Collection, Iterator

Shape = tuple[str, ...]  # each length as an expression, such as `4 * H`

_TERM = r"\w+'*(?:\s*(?:[-+*]|//)\s*\w+'*)*"
_AXIS = rf"(?:\.\.\.|…|\*\w*|{_TERM})"
_BRACKETS = re.compile(
    rf"(?P<named>(?:[Ss]hape|[Ss]ize|Tensor(?=[(\[])|array(?=[(\[]))\W{{0,4}}(?:of )?|(?<![\w\]]))"
    rf"[(\[]\s*(?P<axes>{_AXIS}(?:(?:\s*,\s*|\s+[x×]\s+){_AXIS})*\s*,?)\s*[)\]]"
)
_PRODUCT = re.compile(
    r"\b(?:[A-Z]|\d+)(?:x(?:[A-Z]|\d+))+\b|\b\w+(?: (?:[x×]|\\times) \w+)+"
    r"|(?<=size )\w+(?:\*\w+)+"
)
_JAXTYPING = re.compile(r"""\w\[[\w.]+, *['"]([^'"]*)['"]\]""")
_TYPES = {
    "bool": r"\b(bool|booleans?|Bool|BoolTensor)\b",
    "int": r"\b(u?int\d*|U?Int\d*|integers?|long|LongTensor)\b",
    "float": r"\b([Ff]loats?\d*|scalar)\b",
    "array": r"(?i)array|tensor\b",
    "list": r"\b([Ll]ist|Sequence)\b",
    "tuple": r"\b[Tt]uple\b",
    "other": r"^\W*(python )?(str|string|[Dd]ict|dictionary|[Cc]allable|function)\b",
    "generator": r"\bGenerator\b",
}
_NOT_AXES = re.compile(
    r"(?i)\b(0|u?int\d*|float\d*|bool|str|scalar|optional|default|required|tensor|\w*array|list)\b"
)
_NUMBER = r"([-+]?\d+(?:\.\d+)?)"


def passages(name: str, doc: str, others: Collection[str]) -> str:
    """What a docstring says of a parameter: its entries in lists, or else what follows its name."""
    doc, word = re.sub(r"(?ms)^\s*>>>.*?(\n\s*\n|\Z)", "\n", doc), re.escape(name)
    opening = rf"(?m)^( *)(?:[-*] +|[:@](?:param|type) +(?:\w+ +)?)?[*`]*(?:\w+, *)*{word}\b"
    found = []
    for entry in re.finditer(rf"{opening}[*`]*(?:, *\w+)* *(?=[:(\[]|-)", doc):
        deeper = re.compile(rf".*(?:\n{entry[1]} +\S.*)*").match(doc, entry.end())
        found.append(deeper[0] if deeper else "")
    limits = [each[0] for each in re.finditer(_between(word), doc)]
    if found:
        return " ".join(" ".join(found + limits).split())
    # The passage ends at the next parameter, unless that is an axis, or stands in one list with it.
    rest = "|".join(map(re.escape, [*others, "Returns", "returns"]))
    part = rf"\([^)]*\)|\[[^]]*\]|(?!\b(?:{rest})\b|\n\s*(?:[-\n]|\w+ *:))[^.;)\]]|\.(?=\w)"
    inline = rf"\b{word}\b`*(?:(?:,| and) `*\w+`*)*((?:{part})*)"
    return " ".join(" ".join(re.findall(inline, doc) + limits).split())


def shapes_in(text: str) -> list[Shape]:
    """The likeliest first."""
    return list(dict.fromkeys(filter(None, map(_shape, _lists_of_axes(text)))))


def _lists_of_axes(text: str) -> Iterator[list[str]]:
    yield from (axes.replace("#", "").split() for axes in _JAXTYPING.findall(text))
    for found in sorted(_BRACKETS.finditer(text), key=lambda each: not each["named"]):
        axes = re.split(r"\s*,\s*|\s+[x×]\s+", found["axes"].strip())
        is_shape = len(axes) > 1 or len(axes[0]) == 1 or found["named"]
        if is_shape and not any(map(_NOT_AXES.fullmatch, axes)):
            yield list(filter(None, axes))
    for names in re.findall(r"[Ss]hape\W{0,3}\(([\w ]+(?:,[\w ]+)+)\)", text):
        yield ["_".join(name.split()) for name in names.split(",")]
    yield from (
        [axis] for axis in re.findall(r"(?:length|shape|size) `?([b-zA-Z])\b(?! ?[-+*x×])", text)
    )
    for product in _PRODUCT.findall(text):
        yield re.split(r" \S+ |\*" if re.search("[ *]", product) else "x", product)


def _shape(axes: list[str]) -> Shape:
    """Any number of axes becomes one axis at either end, and none in the middle."""
    lengths = []
    for place, axis in enumerate(axes):
        if axis in ("...", "…", "*"):
            lengths += ["batch"] if place == 0 else ["rest"] * (place == len(axes) - 1)
            continue
        axis = re.sub(r"\b(\d+)(?=[^\W\d])", r"\1*", axis.lstrip("*").replace("'", "_out"))
        lengths.append(re.sub(r"\s*([-+*]|//)\s*", r" \1 ", axis))
    return tuple(lengths) if all(re.fullmatch(_TERM, each) for each in lengths) else ()


def types_in(text: str) -> set[str]:
    return {name for name, pattern in _TYPES.items() if re.search(pattern, text)}


def limits_in(name: str, text: str) -> tuple[str, ...]:
    """The least and the greatest whole number, as in `1 <= k[i] <= C`, `[0, C)` or `0 to 3`."""
    if found := re.search(_between(name), text):
        return str(int(found[1]) + (found[2] == "<")), found[4] + " - 1" * (found[3] == "<")
    if found := re.search(r"\[0, *([A-Za-z]\w*)\)|\b0[., ]+(\w+) *- *1", text):
        return "0", f"{found[1] or found[2]} - 1"
    found = re.search(r"(?<![\w.])(\d+)(?:\.\.| to )((?:\d+|\w)\b(?: - \d)?)(?!\.\d)", text)
    return found.groups() if found else ()


def _between(name: str) -> str:
    return rf"(?<![\w.])(\d+) *(<=?|≤) *{name}(?:\[[^]]*\])? *(<=?|≤) *(\w+(?: - \d)?)(?!\.\d)"


def range_in(text: str) -> tuple[float, float] | None:
    """One such as `[0, 1]`, which no shape could be."""
    for low, high in re.findall(rf"(?<!\w)[(\[]{_NUMBER}, *{_NUMBER}[)\]]", text):
        if float(low) < min(1, float(high)):
            return float(low), float(high)
    return None


def values_in(text: str) -> list[int]:
    """Those of a set such as `{-1, +1}`, or of a pair such as `0/1` or `-1 or 1`."""
    pair = r"(?<![\w.])(?:(?:0|-1)(?: \w{1,4} |/)\+?1|\+?1(?: \w{1,4} |/)(?:0|-1))(?!\.?\d)"
    found = re.search(rf"\{{[-+]?\d+(?:, *[-+]?\d+)+\}}|{pair}", text)
    return sorted(map(int, re.findall(r"-?\d+", found[0]))) if found else []
