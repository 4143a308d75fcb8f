"""Find playlists by words, likeness, artist, track, genre, length, tempo, year or source."""

import sys
from argparse import ArgumentParser, Namespace

import engine
from engine.errors import PlayscapeError
from explorer.cli.opening import add_model_argument, open_library_atlas
from explorer.cli.options import add_overwrite
from explorer.cli.output import one_line, print_json, print_table, scored_fields


def add_arguments(parser: ArgumentParser) -> None:
    example = """such as 'like:"Road trip" length:~50 genre:blues genre:rock tempo:rising'"""
    parser.add_argument("text", nargs="+", metavar="TEXT", help=example)
    parser.add_argument("-k", type=int, default=20, metavar="N", help="how many (default: 20)")
    parser.add_argument("--out", metavar="F", help="also save the answer as .csv or .parquet")
    parser.add_argument("--save", metavar="NAME", help="save all that match as a selection")
    add_model_argument(parser)
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    text = " ".join(arguments.text)
    with open_library_atlas(arguments) as atlas:
        try:
            answer = engine.ask(atlas, text, arguments.k)
        except engine.QueryError as error:
            before, span = text[: error.start][-30:], text[error.start : error.end][:40]
            raise PlayscapeError(f"{error}: {before}»{span}«") from error
        if arguments.out:
            engine.save_playlists(atlas, answer.ids, arguments.out, score=answer.scores)
        if arguments.save:
            if atlas.library.notes.has_selection(arguments.save):
                raise PlayscapeError(
                    f"A selection is already saved as {arguments.save!r}. Forget it first."
                )
            atlas.library.notes.save_selection(arguments.save, answer.everything)
        matches = answer.matches
    for note in answer.notes:
        print(one_line(note), file=sys.stderr)
    if arguments.json:
        print_json(list(map(scored_fields, matches)))
    elif matches:
        rows = (
            (f"{m.score:.2f}", m.playlist.id, m.playlist.length, m.playlist.label) for m in matches
        )
        print_table(("score", "id", "tracks", "name"), rows)
    else:
        print("No playlist matches.")
