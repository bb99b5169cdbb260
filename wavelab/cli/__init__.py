"""The ``wavelab`` command. Each module here is one subcommand, with ``configure`` and ``run``."""

import argparse
import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence
from importlib.metadata import version


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand, and turn bad input into one line on standard error and exit status 1."""
    # On Windows a pipe or a file would get the locale's code page, which lacks most characters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="wavelab", description="A course on wavelets.")
    parser.add_argument("--version", action="version", version=version("wavelab"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(found.name, help=summary, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        return args.run(args) or 0
    except (ValueError, OSError) as error:
        print(f"wavelab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
