"""Builds what is handed out: stubs, notebooks, kits and platform bundles."""
