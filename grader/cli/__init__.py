"""The `grade` command. `main.py` lists the subcommands."""
