"""Text as HTML. These are most of a page, so they are quicker here than in a template."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from markupsafe import Markup, escape

from grader.data.results.model import Suspect
from grader.reports.plain import FORMULA, Fact, Topic
from grader.text import printable

_QUOTED = re.compile(r"`([^`\n]+)`")


def prose(text: str) -> Markup:
    """Messages quote code in backticks."""
    return Markup(_QUOTED.sub(r"<code>\1</code>", _text(text)))


def written(text: str) -> Markup:
    """A marker's own words: as they were typed, but for quoted code and maths."""
    if not FORMULA.search(text):
        return prose(text)
    from grader.reports.markup import formula  # slow to import

    parts = enumerate(FORMULA.split(text))
    return Markup().join(formula(p) if n % 2 and p[0] == "$" else prose(p) for n, p in parts)


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    """A question as its author wrote it, with maths."""
    from grader.reports import markup  # slow to import, and most pages have none

    return markup.markdown(text)


def fact_list(facts: Iterable[Fact], suspects: Sequence[Suspect] = ()) -> Markup:
    """The plain form of a suspect underlines with carets, which a wrapped line would misplace."""
    waiting = iter(suspects)
    rows = (_suspect(next(waiting)) if f.topic is Topic.SUSPECT else _fact(f) for f in facts)
    return Markup(f'<dl class="facts">{"".join(rows)}</dl>')


def code_line(number: int, text: str, marked: bool, start: int = 0, end: int = 0) -> str:
    tag = "mark" if marked else "span"
    return f'<{tag} data-line="{number}">{_underlined(text, start, end)}</{tag}>'


def _fact(fact: Fact) -> str:
    style = fact.topic.value
    return _row(
        style, fact.label, f"<pre>{_text(fact.text)}</pre>" if fact.verbatim else prose(fact.text)
    )


def _suspect(suspect: Suspect) -> str:
    function = f", in <code>{_text(suspect.function)}</code>" if suspect.function else ""
    change = f". <b>{prose(suspect.change)}</b>" if suspect.change else ""
    indent = len(suspect.text) - len(suspect.text.lstrip())
    line = _underlined(suspect.text[indent:], max(suspect.start - indent, 0), suspect.end - indent)
    place = _text(str(suspect.location))
    return _row("suspect", "Look at", f"<p>{place}{function}{change}</p><pre>{line}</pre>")


def _row(style: str, label: str, html: str) -> str:
    return f'<div class="fact-{style}"><dt>{label}</dt><dd>{html}</dd></div>\n'


def _underlined(text: str, start: int, end: int) -> str:
    if start >= end:
        return _text(text)
    return f"{_text(text[:start])}<u>{_text(text[start:end])}</u>{_text(text[end:])}"


def _text(text: str) -> str:
    return str(escape(printable(text)))
