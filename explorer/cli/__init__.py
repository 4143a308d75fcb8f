"""The `playscape` command line: `app` parses and dispatches, and each subcommand has a module."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
