"""The `playscape` command line: `app` parses and dispatches, and each subcommand has a module."""

from explorer.cli.app import main as main
