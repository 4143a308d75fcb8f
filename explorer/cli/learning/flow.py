"""Build a playlist of analysed music in which each track leads into the next."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import engine
from engine.audio import FlowSettings
from explorer.cli.options import add_option, add_overwrite
from explorer.cli.output import one_line, print_json, print_table, track_fields
from explorer.wording import flow_name, shortfall_note, track_line

if TYPE_CHECKING:
    from engine.audio import Step


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("seed", metavar="SEED_FILE", help="the first track")
    for name, option in FlowSettings.options().items():
        add_option(
            parser, name, option, getattr(FlowSettings(), name), *["-n"] * (name == "length")
        )
    parser.add_argument("--to", metavar="FILE", help="the last track")
    parser.add_argument(
        "--via", action="append", default=[], metavar="FILE", help="a track on the way; repeatable"
    )
    parser.add_argument("--save", metavar="NAME", help="keep it in the library")
    parser.add_argument(
        "--export", dest="out", metavar="OUT", help="write it, in the format of the extension"
    )
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    from engine.audio import flow
    from engine.library import save_playlist

    settings = FlowSettings(**{name: getattr(arguments, name) for name in FlowSettings.options()})
    with engine.Library(arguments.library) as library:
        steps = flow(library, arguments.seed, settings, via=arguments.via, to=arguments.to)
        tracks = [step.track for step in steps]
        if arguments.out is not None:
            from engine.library import export_playlist

            export_playlist(arguments.save or flow_name(steps), tracks, arguments.out)
        if arguments.save is not None:
            saved = save_playlist(library, arguments.save, tracks)
            print(one_line(f"Saved {saved.label!r} as playlist {saved.id}."), file=sys.stderr)
    if note := shortfall_note(steps, settings.length):
        print(note, file=sys.stderr)
    if arguments.json:
        print_json([track_fields(step.track) | _sound_fields(step) for step in steps])
    else:
        print_table(("", "track", "distance", "tempo", "sounds like"), map(_row, enumerate(steps)))


def _sound_fields(step: "Step") -> dict[str, object]:
    sound, distance = step.sound, step.distance and round(step.distance, 4)
    tags = sound.top_tags()
    return {"distance": distance, "tempo": sound.tempo, "energy": sound.energy, "tags": tags}


def _row(numbered: "tuple[int, Step]") -> tuple[object, ...]:
    index, step = numbered
    distance = "" if step.distance is None else f"{step.distance:.2f}"
    tempo, tags = round(step.sound.tempo or 0) or "", ", ".join(step.sound.top_tags())
    return index + 1, track_line(step.track), distance, tempo, tags
