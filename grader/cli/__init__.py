"""The `grade` command. Each subcommand imports its stages when it runs."""
