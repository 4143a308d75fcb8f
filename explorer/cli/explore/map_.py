"""Save the map as a picture (.png), coordinates (.csv, .parquet) or vectors (.npy)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import engine
from engine.errors import PlayscapeError
from explorer.cli.opening import add_model_argument, atlas_of
from explorer.cli.options import add_overwrite
from explorer.cli.output import print_json
from explorer.cli.window import require_qt
from explorer.theme import THEMES
from explorer.wording import COLOURINGS, SONG_COLOURINGS

_SIZES = range(300, 10_001)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--vectors", action="store_true", help="add them to the coordinates")
    picture = parser.add_argument_group("for a picture")
    picture.add_argument("--of", choices=("playlists", "songs", "artists"), default="playlists")
    picture.add_argument("--theme", choices=THEMES, default="dark")
    kinds = [kind for kind in COLOURINGS if kind != "similarity"]
    picture.add_argument("--colour", choices=kinds, default="region")
    picture.add_argument("--size", type=int, default=2400, metavar="PIXELS", help="default: 2400")
    add_model_argument(parser)
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    kind = arguments.out.suffix.lower()
    if kind not in (".png", ".csv", ".parquet", ".npy"):
        raise PlayscapeError(f"{arguments.out}: the name must end in .png, .csv, .parquet or .npy")
    if arguments.size not in _SIZES:
        raise PlayscapeError(f"The size must be from {_SIZES[0]} to {_SIZES[-1]:,} pixels")
    if arguments.of != "playlists" and kind != ".png":
        raise PlayscapeError(f"{arguments.out}: a map of {arguments.of} must end in .png")
    if arguments.of != "playlists" and arguments.colour not in SONG_COLOURINGS:
        raise PlayscapeError(f"A map of {arguments.of} is coloured by region, genre, era or tempo")
    with engine.Library(arguments.library) as library:
        counts = {"playlists": len(library)}
        if arguments.of != "playlists":
            counts[arguments.of] = _save_songs(library, arguments)
        elif kind == ".png":
            require_qt(for_x11=False)
            from explorer.map import save_whole_map

            atlas, theme = atlas_of(library, arguments.model), THEMES[arguments.theme]
            save_whole_map(atlas, arguments.out, theme, arguments.colour, arguments.size)
        else:
            model = engine.open_model(library, arguments.model)
            engine.save_map(model, arguments.out, vectors=arguments.vectors)
        if arguments.json:
            print_json({"path": str(arguments.out), **counts})


def _save_songs(library: "engine.Library", arguments: Namespace) -> int:
    """Returns the number of dots. A model is used if there is one."""
    require_qt(for_x11=False)
    from engine.model import folders
    from engine.songs import map_songs, open_songs
    from explorer.map import save_song_map

    has_model = arguments.model is not None or folders.current(library) is not None
    space = open_songs(library, atlas_of(library, arguments.model) if has_model else None)
    found = map_songs(space, arguments.of)
    save_song_map(found, arguments.out, THEMES[arguments.theme], arguments.colour, arguments.size)
    return len(found.dots)
