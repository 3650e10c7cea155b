"""A diagnosis as data. It becomes text only when `Finding.sentence` is read."""

from dataclasses import dataclass
from string import Formatter
from typing import Any, NamedTuple

from grader.feedback.diagnosis.sentences import TEMPLATES

# These facts differ between students who made the same mistake, or only repeat a name.
_NOT_IDENTIFYING = ("here", "text")


class Phrase(NamedTuple):
    """A key of `TEMPLATES` and the facts that fill it: plain values, phrases, or tuples of them."""

    kind: str
    facts: tuple[tuple[str, Any], ...]


def phrase(kind: str, /, **facts: Any) -> Phrase:
    return Phrase(kind, tuple(facts.items()))


@dataclass(frozen=True)
class Finding:
    phrases: tuple[Phrase, ...]  # each is one or more whole sentences
    name: str = ""  # of the author's known mistake, if it is one
    minor: bool = False

    @classmethod
    def of(cls, *phrases: Phrase | None) -> "Finding | None":
        """Leaves out each None and each repeat. With no phrase left, there is no finding."""
        kept = tuple(dict.fromkeys(filter(None, phrases)))
        return cls(kept) if kept else None

    @property
    def mistake(self) -> str:
        """Equal for all students who made this mistake."""
        return self.name or _identity(self.phrases)

    @property
    def sentence(self) -> str:
        return " ".join(map(_as_sentence, self.phrases))


class _Renderer(Formatter):
    """`{claim:lower}` puts a sentence inside another, and `{names:or}` joins a tuple with "or"."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Phrase):
            text = self.format(TEMPLATES[value.kind], **dict(value.facts))
            return text[:1].lower() + text[1:] if format_spec == "lower" else text
        if isinstance(value, tuple):
            *first, last = (self.format_field(item, "") for item in value)
            return f"{', '.join(first)} {format_spec or 'and'} {last}" if first else last
        return format(value, format_spec)


def _as_sentence(each: Phrase) -> str:
    text = _Renderer().format_field(each, "")
    return text if each.kind == "quoted" else text[:1].upper() + text[1:]


def _identity(value: Any) -> str:
    if isinstance(value, Phrase):
        facts = tuple(fact for name, fact in value.facts if name not in _NOT_IDENTIFYING)
        return f"{value.kind}({_identity(facts)})" if facts else value.kind
    return ", ".join(map(_identity, value)) if isinstance(value, tuple) else str(value)
