"""The Jinja environment, and the styles and script that every page carries inline."""

import re
from base64 import b64encode
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup
from platformdirs import user_cache_path

from grader import __version__
from grader.data.results.model import Status
from grader.reports import plain, standing
from grader.reports.html import charts
from grader.reports.html.text import fact_list, markdown, prose, written
from grader.text import printable

TEMPLATES = Path(__file__).with_name("templates")


class Asset(NamedTuple):
    text: Markup
    source: Markup  # how a Content-Security-Policy allows this text and no other


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Saves compiling at each start. A cache that cannot be used only costs that time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(mode=0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


@cache
def _asset(*names: str) -> Asset:
    text = "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in names)
    text = re.sub(r"\n\s+", "\n", text)
    digest = b64encode(sha256(text.encode()).digest()).decode()
    return Asset(Markup(text), Markup(f"'sha256-{digest}'"))


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def _signed(points: float) -> str:
    return ("−" if points < 0 else "+" if points else "") + plain.number(abs(points))


@cache
def _environment() -> jinja2.Environment:
    folder = user_cache_path("lossgrade") / "templates"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=_CompiledTemplates(str(folder), f"%s-{__version__}-{jinja2.__version__}"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number=plain.number,
        counted=plain.counted,
        prose=prose,
        markdown=markdown,
        signed=_signed,
        written=written,
    )
    environment.globals.update(
        asset=_asset,
        fact_list=fact_list,
        plain=plain,
        charts=charts,
        standing=standing,
        Status=Status,
    )
    return environment
