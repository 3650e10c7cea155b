"""Markdown, maths and HTML from a notebook, as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from grader.text import printable

# Parsing takes quadratic time in what is opened and not closed. Past these, text is shown as typed.
_LONGEST_TEXT = 2_000_000
_MOST_OPENINGS = 5_000
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_MATHML = (
    "math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mstyle mpadded "
    "mphantom menclose mover munder munderover mtable mtr mtd"
)
_MATHML_ATTRIBUTES = (
    "display displaystyle mathvariant stretchy fence form accent accentunder linethickness "
    "minsize maxsize lspace rspace width columnalign scriptlevel movablelimits notation"
)
_TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer"} | set(_MATHML.split())
_ATTRIBUTES = {
    **{tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML.split()},
    **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
}
# As Jupyter does, formulas are taken out first, so that Markdown leaves their `*` and `_` alone.
_CODE_OR_FORMULA = re.compile(
    r"""(?P<ticks>```|``|`)[\s\S]{1,5000}?(?P=ticks) | \\\$
    | \$\$(?P<block>[\s\S]{1,5000}?)\$\$ | \\\\?\[(?P<brackets>[\s\S]{1,5000}?)\\\\?\]
    | (?P<environment>\\begin\{(?P<name>[a-z]{1,20}\*?)\}[\s\S]{0,5000}?\\end\{(?P=name)\})
    | \$(?P<inline>(?:\\.|[^$\\\n]|\n(?!\n)){1,1000})\$ | \\\\?\((?P<parens>.{1,1000}?)\\\\?\)""",
    re.VERBOSE,
)
_SLOT = re.compile("\ue000([0-9]+)\ue001")

Images = Callable[[str], str | None]  # an address for an image that the text names


def is_too_long(text: str) -> bool:
    return len(text) > _LONGEST_TEXT or sum(map(text.count, "<[`$")) > _MOST_OPENINGS


def markdown(text: str, images: Images = lambda name: None) -> Markup:
    if is_too_long(text):
        return Markup("<pre>{}</pre>").format(printable(text))
    formulas: list[str] = []

    def take_out(match: re.Match[str]) -> str:
        display = match["block"] or match["brackets"] or match["environment"]
        if not (source := display or match["inline"] or match["parens"]):
            return match[0]
        formulas.append(_formula(source, bool(display)))
        return f"\ue000{len(formulas) - 1}\ue001"

    rest = _CODE_OR_FORMULA.sub(take_out, printable(text).replace("\ue000", ""))
    page = _MARKDOWN.render(rest)
    return cleaned(_SLOT.sub(lambda slot: "".join(formulas[int(slot[1]) :][:1]), page), images)


def formula(typed: str) -> Markup:
    """A formula as HTML, from its source between `$` or `$$`."""
    return cleaned(_formula(typed.strip("$"), typed.startswith("$$")))


def cleaned(html: str, images: Images = lambda name: None) -> Markup:
    def address(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if value.startswith("data:image/") else images(value)
        if attribute == "href":
            return value if value.startswith(("https://", "http://")) else None
        return value

    return Markup(
        nh3.clean(
            printable(html),
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            attribute_filter=address,
            url_schemes={"http", "https", "data", "attachment"},
            set_tag_attribute_values={"a": {"target": "_blank"}},
        )
    )


@lru_cache(maxsize=4096)
def _formula(source: str, is_block: bool) -> str:
    """MathML, or else the source: if it cannot be drawn, or has macros that might not end."""
    macros = re.findall(r"\\(?:def|(?:re)?new(?:command|environment)|DeclareMathOperator)", source)
    if not macros:
        # The converter knows these layouts by one name only.
        known = re.sub(
            r"\\(begin|end)\{(aligned|align|eqnarray|gather)\*?\}", r"\\\1{align*}", source
        )
        known = re.sub(r"\\(begin|end)\{equation\*?\}|\\label\{[^{}]*\}", "", known)
        known = re.sub(r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}", known)
        known = re.sub(r"\\not\s*=", r"\\neq ", known)
        # Browsers break no line in a formula, so lines outside any layout become a table's rows.
        if is_block and r"\\" in re.sub(r"(?s)\\begin\{.*\\end\{|\\substack\{.*\}", "", known):
            known = rf"\begin{{align*}}{known}\end{{align*}}"
        try:
            math = convert_to_element(known, display="block" if is_block else "inline")
            for part in math.iter():  # its texts mix entities with the student's own `<`
                part.text = part.text and unescape(part.text)
            return tostring(math, encoding="unicode", short_empty_elements=False)
        except Exception:  # it raises many kinds, with no common base
            pass
    return f"<code>{escape(source)}</code>"
