"""Finds the platform that a name, a download, a sheet or an address belongs to."""

import re
from importlib import import_module

from grader.data.tables.table import Table
from grader.data.uploads.tree import Node
from grader.errors import UsageError
from grader.platforms import DOWNLOADS_ONLY, SITES, pulled
from grader.platforms.api import AssignmentAddress
from grader.platforms.download import Download
from grader.platforms.platform import Platform, Positions

PLATFORMS: dict[str, Platform] = {
    key: import_module(f"grader.platforms.{key}").PLATFORM for key in (*DOWNLOADS_ONLY, *SITES)
}
_NONE = Platform()
_SUREST_FIRST = sorted(PLATFORMS.values(), key=lambda platform: platform.mistakable)


def platform_of(key: str) -> Platform:
    """The platform that `Identity.platform` names, or else one with the default answers."""
    return PLATFORMS.get(key, _NONE)


def recognise(nodes: list[Node]) -> Download | None:
    readers = (pulled.read, *(platform.read for platform in _SUREST_FIRST))
    return next(filter(None, (read(nodes) for read in readers)), None)


def recognise_sheet(table: Table) -> tuple[Platform, Positions]:
    platform = next((each for each in PLATFORMS.values() if each.is_sheet(table)), _NONE)
    return platform, platform.positions(table)


def address_in(url: str) -> AssignmentAddress:
    connected = [platform for platform in PLATFORMS.values() if platform.page]
    for platform in connected:
        if found := re.match(platform.page, url.strip()):
            return AssignmentAddress(platform.key, **found.groupdict())
    raise UsageError(
        f"--url takes the address of an assignment's page on "
        f"{' or '.join(platform.name for platform in connected)}. Copy it from your browser."
    )
