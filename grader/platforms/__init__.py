"""All that is known about each course site, in a module of its own.

To add a site, write a module with a subclass of `Platform` and an instance called `PLATFORM`,
and add the module's name here.
"""

SITES = ("canvas", "moodle", "blackboard", "brightspace")  # these have a gradebook
DOWNLOADS_ONLY = ("gradescope",)
