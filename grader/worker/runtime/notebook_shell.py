"""Stand-ins for what IPython gives a notebook."""

import sys


class Shell:
    """What `get_ipython()` returns. Apart from `reset`, every use of it does nothing."""

    def __getattr__(self, name: str) -> "Shell":
        return self

    def __call__(self, *arguments: object, **keywords: object) -> "Shell":
        return self

    def reset(self) -> None:
        space = sys._getframe(1).f_globals
        for name in [name for name in space if not name.startswith("__")]:
            del space[name]


def display(*values: object, **options: object) -> None:
    print(*values, sep="\n")
