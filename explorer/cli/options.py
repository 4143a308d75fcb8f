"""Turns declared settings into command-line options."""

from argparse import _ActionsContainer

from engine.options import Option


def add_overwrite(parser: _ActionsContainer) -> None:
    """For a command whose argument `out` names the file that it writes."""
    parser.add_argument(
        "--overwrite", action="store_true", help="even if playlists were imported from that file"
    )


def add_option(
    parser: _ActionsContainer,
    name: str,
    option: Option,
    default: object,
    *short: str,
    note: str = "",
) -> None:
    parser.add_argument(
        *short,
        f"--{name.replace('_', '-')}",
        type=option.type,
        choices=option.choices,
        default=default,
        metavar="N" if option.limits else None,
        help=option.meaning + note + f" Default: {default}" * bool(default),
    )
