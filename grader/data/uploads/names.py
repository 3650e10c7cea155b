"""What a file's name says about it."""

import re
import unicodedata

CODE = (".py", ".ipynb")
MARKDOWN = (".md", ".markdown", ".myst", ".mystnb", ".qmd", ".rmd")  # a notebook, or only prose
DISGUISES = (".txt", ".json", ".pyw", "", *MARKDOWN)  # what browsers and editors make of code
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".egg", ".alz")
KIT_FILES = ("test_public.py", "conftest.py", "checks.py", "experiment.py")

_LITTER = re.compile(
    r"\..*|~\$.*|#.*#|.*(~|\.pyc|\.swp|\.egg-info|:zone\.identifier)|icon\r|thumbs\.db|desktop\.ini"
    r"|__macosx|__pycache__|node_modules|site-packages|venv",
    re.IGNORECASE | re.DOTALL,
)
_PAPERWORK = re.compile(
    r".*\.(csv|tsv|xlsx?|md|ya?ml|toml|ini|cfg|lock|log|xml|whl)"
    r"|(readme|licen[cs]e|makefile|index|requirements|roster|results)(\.(txt|html?|json|pdf))?",
    re.IGNORECASE,
)
_EXTENSIONS = re.compile(r"(?<=.)(\.(py|ipynb|tar|txt)){0,3}\.[a-z0-9]{0,4}[a-z]2?\Z", re.I)
_COPY_MARK = re.compile(r"(?: ?\((\d{1,4})\)|-(\d{1,2})|-[0-9a-f-]{36}| (\d{1,2})|(?: -)? copy)\Z")


def fold(name: str) -> str:
    """Equal for names that differ only in case or Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold()


def suffix(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return dot and dot + extension.lower()


def stem(name: str) -> str:
    """The name without its extension, or several as in `softmax.py.txt`."""
    return _EXTENSIONS.sub("", name)


def original(name: str) -> tuple[str, int]:
    """The folded stem without marks such as ` (2)` and `-2`, and the number of the copy."""
    text, number = fold(stem(name[-255:])), 0
    while mark := _COPY_MARK.search(text[-40:]):
        text = text.removesuffix(mark[0])
        number = number or int(mark[1] or mark[2] or mark[3] or 1)
    return text, number


def is_litter(name: str) -> bool:
    return bool(_LITTER.fullmatch(name))


def is_instructions(name: str) -> bool:
    """Whether it is a README or a handout, whose code is an example and never the answer."""
    return suffix(name) in MARKDOWN and bool(re.match(r"readme|handout", fold(name)))


def is_paperwork(name: str) -> bool:
    """A file that lies beside submissions and is none."""
    return name in KIT_FILES or bool(_PAPERWORK.fullmatch(name))
