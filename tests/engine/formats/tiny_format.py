"""A whole format, for `test_registry`: a line "TINY name", and then "artist~title" lines."""

from engine.formats.base import Format, Writer


def recognises(context):
    return context.first_lines[0].startswith("TINY ")


def read(context):
    heading, *lines = context.read_text().splitlines()
    context.builder.begin(heading.removeprefix("TINY "))
    for line in lines:
        artist, title = line.split("~")
        context.builder.add(artist=artist, title=title)


def write(name, songs):
    return f"TINY {name}\n" + "".join(f"{song.artist}~{song.title}\n" for song in songs)


FORMAT = Format("Tiny", (".tiny",), "text", recognises, read, Writer("Tiny", (".tiny",), write))
