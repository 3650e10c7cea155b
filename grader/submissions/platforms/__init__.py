"""The bulk downloads of course platforms, each recognised by the names in it."""
