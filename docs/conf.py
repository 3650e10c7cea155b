"""Builds the manual as a site: `sphinx-build docs site`."""

project = html_title = "lossgrade"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_click"]
html_theme = "furo"
html_show_copyright = html_copy_source = False
myst_heading_anchors = 3
suppress_warnings = ["misc.highlighting_failure"]  # there is no highlighter for CSV
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
