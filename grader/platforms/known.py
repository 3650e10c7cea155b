"""Finds the platform that a name, a download or a sheet belongs to."""

from importlib import import_module

from grader.data.tables.table import Table
from grader.data.uploads.tree import Node
from grader.platforms import DOWNLOADS_ONLY, SITES
from grader.platforms.download import Download
from grader.platforms.platform import Platform, Positions

PLATFORMS: dict[str, Platform] = {
    key: import_module(f"grader.platforms.{key}").PLATFORM for key in (*DOWNLOADS_ONLY, *SITES)
}
_NONE = Platform()
_SUREST_FIRST = sorted(PLATFORMS.values(), key=lambda platform: platform.mistakable)


def platform_of(key: str) -> Platform:
    """By `Identity.platform`. Work from no platform gets one that knows nothing."""
    return PLATFORMS.get(key, _NONE)


def recognise(nodes: list[Node]) -> Download | None:
    return next(filter(None, (platform.read(nodes) for platform in _SUREST_FIRST)), None)


def recognise_sheet(table: Table) -> tuple[Platform, Positions]:
    platform = next((each for each in PLATFORMS.values() if each.is_sheet(table)), _NONE)
    return platform, platform.positions(table)
