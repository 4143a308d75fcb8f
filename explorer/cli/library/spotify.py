"""Connect to Spotify, fetch playlists from it, and save playlists to it."""

import sys
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from engine.errors import PlayscapeError
from engine.formats import decode_text
from engine.sources import terms
from explorer.cli.options import add_overwrite
from explorer.cli.output import (
    one_line,
    print_json,
    print_table,
    progress_bar,
    report_fields,
    track_fields,
)
from explorer.wording import connection_status, format_count, import_summary
from explorer.wording import spotify as wording

if TYPE_CHECKING:
    from engine.sources import FetchReport, Spotify

Handler = Callable[["Spotify", Namespace], None]

_OFF_ON = ("off", "on")


def add_arguments(parser: ArgumentParser) -> None:
    common = ArgumentParser(parents=[parser], add_help=False)
    parser.set_defaults(handler=_status)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")

    def add(name: str, handler: Handler, *, creates_library: bool = False) -> ArgumentParser:
        about = handler.__doc__
        action = actions.add_parser(
            name, parents=[common], add_help=False, help=about, description=about
        )
        action.set_defaults(handler=handler, creates_library=creates_library)
        return action

    add("status", _status)
    connect = add("connect", _connect, creates_library=True)
    connect.add_argument("--client-id", metavar="ID", help="from your app's settings")
    connect.add_argument("--port", type=int, help=f"of the redirect URI: {terms.DEFAULT_PORT}")
    add("import", _import, creates_library=True).add_argument("links", nargs="*", metavar="LINK")
    crawl = add("crawl", _crawl, creates_library=True)
    crawl.add_argument("terms", nargs="*", metavar="TERM", help="default: the last, or genres")
    crawl.add_argument("--file", type=Path, help="more terms, one a line, in UTF-8")
    crawl.add_argument("--per-term", type=int, metavar="N", help="search results to take")
    crawl.add_argument("--wait", action="store_true", help="sleep through each day's quota")
    add("list", _list)
    export = add("export", _export)
    export.add_argument("playlist", metavar="ID_OR_NAME")
    export.add_argument("out", metavar="OUT")
    add_overwrite(export)
    analyse = add("analyse", _analyse)
    analyse.add_argument("state", choices=("on", "off"))
    analyse.add_argument("--yes", action="store_true", help="delete models without asking")
    save = add("save", _save)
    save.add_argument("playlist", metavar="ID_OR_NAME")
    save.add_argument("--name", help="if not its own")
    save.add_argument("--public", action="store_true", help="show it on your profile")
    data = add("disconnect", _disconnect).add_mutually_exclusive_group()
    data.add_argument("--remove-data", action="store_true", help="with models that learnt from it")
    data.add_argument("--keep-data", action="store_true", help="don't ask")


def run(arguments: Namespace) -> None:
    from engine.sources import Spotify

    with (
        engine.Library(arguments.library) as library,
        Spotify(library, open_page=_open_page) as spotify,
    ):
        arguments.handler(spotify, arguments)


def _status(spotify: "Spotify", arguments: Namespace, *lines: str, **extra_fields: object) -> None:
    """Say who is connected, and what has been fetched."""
    account, plan, count = spotify.account, spotify.crawl_plan(), len(spotify.playlists())
    fields = {"user": account.user_name, "analyse": account.analyse, "playlists": count}
    counts = f"{format_count(count, 'playlist')} fetched. Analysis is {_OFF_ON[account.analyse]}."
    summary = [f"{connection_status(account)} {counts}", wording.crawl_status(plan), *lines]
    _print_result(arguments, fields | {"crawled": plan.done} | extra_fields, summary)


def _connect(spotify: "Spotify", arguments: Namespace) -> None:
    """Set up your own Spotify app, and sign in."""
    _print_stderr(terms.POLICY, "")
    if not (client_id := arguments.client_id or spotify.account.client_id):
        details = terms.DASHBOARD, terms.redirect_uri(arguments.port or spotify.account.port), ""
        for number, (step, detail) in enumerate(zip(terms.STEPS, details, strict=True), start=1):
            _print_stderr(f"{number}. {step}", f"   {detail}")
        if not (client_id := _ask("Client ID:")):
            raise PlayscapeError("Follow these steps, and give the Client ID with --client-id")
    with progress_bar() as report:
        spotify.connect(client_id, arguments.port, report)
    if not spotify.account.analyse and _confirm("Analyse the playlists that are fetched?"):
        spotify.start_analysis()
    _status(spotify, arguments, wording.NO_KEYRING * bool(spotify.token_in_memory))


def _import(spotify: "Spotify", arguments: Namespace) -> None:
    """Fetch your playlists and liked songs, or the playlists at these links."""
    with progress_bar() as report:
        links = arguments.links
        fetched = spotify.fetch_links(links, report) if links else spotify.fetch_mine(report)
    _print_fetch_report(fetched, arguments)
    if fetched.stopped or (fetched.failed and not (fetched.playlists or fetched.unchanged)):
        raise PlayscapeError(fetched.stopped or fetched.failed[0])


def _crawl(spotify: "Spotify", arguments: Namespace) -> None:
    """Search for playlists by terms and fetch them, going on from the last time."""
    search_terms = arguments.terms or None
    if arguments.file:
        search_terms = (
            arguments.terms
            + decode_text(str(arguments.file), arguments.file.read_bytes())[0].splitlines()
        )
    while True:
        with progress_bar() as report:
            fetched = spotify.crawl(search_terms, arguments.per_term, report)
        if not (arguments.wait and fetched.resume_at):
            break
        _print_stderr(*wording.fetch_summary(fetched))
        time.sleep(max(0, fetched.resume_at - time.time()))
    plan = spotify.crawl_plan()
    _print_fetch_report(fetched, arguments, wording.crawl_status(plan), crawled=plan.done)
    if fetched.stopped and not fetched.resume_at:
        raise PlayscapeError(fetched.stopped)


def _list(spotify: "Spotify", arguments: Namespace) -> None:
    """List the fetched playlists."""
    if arguments.json:
        print_json([vars(playlist) for playlist in spotify.playlists()])
    else:
        rows = ((p.id, p.length, p.origin, p.name) for p in spotify.playlists())
        print_table(("id", "tracks", "from", "name"), rows)


def _export(spotify: "Spotify", arguments: Namespace) -> None:
    """Write a fetched playlist, in the format that the file's ending names."""
    from engine.library import export_playlist

    playlist = spotify.find(arguments.playlist)
    export_playlist(playlist.name, spotify.tracks(playlist), arguments.out)
    wrote = f"Wrote {format_count(playlist.length, 'track')} to {arguments.out}."
    _print_result(arguments, vars(playlist) | {"file": arguments.out}, [wrote])


def _analyse(spotify: "Spotify", arguments: Namespace) -> None:
    """Put fetched playlists into the library and onto its maps, or take them out."""
    if arguments.state == "on":
        _print_stderr(terms.POLICY)
        with progress_bar() as report:
            imported = spotify.start_analysis(report)
        return _status(spotify, arguments, *import_summary(imported))
    warning = wording.deletion_warning(spotify.dependent_models())
    if warning and not (
        arguments.yes or _confirm(f"The playlists leave the library. {warning} Go on?")
    ):
        raise PlayscapeError(f"Analysis stays on. Add --yes to take the playlists out. {warning}")
    return _status(spotify, arguments, deleted_models=spotify.stop_analysis())


def _save(spotify: "Spotify", arguments: Namespace) -> None:
    """Save one of the library's playlists to your account."""
    with engine.Library(arguments.library) as library:
        playlist = library.find(arguments.playlist)
        name, tracks = arguments.name or playlist.label, library.tracks(playlist)
    with progress_bar() as report:
        saved = spotify.save(name, tracks, report, public=arguments.public)
    missing = list(map(track_fields, saved.missing))
    _print_result(arguments, vars(saved) | {"missing": missing}, wording.save_summary(saved))


def _disconnect(spotify: "Spotify", arguments: Namespace) -> None:
    """Forget the sign-in, and remove what was fetched if you wish."""
    count, warning = len(spotify.playlists()), wording.deletion_warning(spotify.dependent_models())
    question = f"Remove the {format_count(count, 'fetched playlist')} too? {warning}".strip()
    remove = arguments.remove_data
    if not (remove or arguments.keep_data):
        remove = count > 0 and _confirm(question)
    if spotify.may_leave_token:
        notice = "No keyring answers here. If you signed in at a desktop, disconnect there too."
        print(notice, file=sys.stderr)
    deleted = spotify.disconnect(remove_data=remove)
    hint = "To remove the data, as Spotify's policy requires, add --remove-data."
    hint *= count > 0 and not remove
    _status(spotify, arguments, hint, wording.REVOKING, deleted_models=deleted)


def _print_fetch_report(
    fetched: "FetchReport", arguments: Namespace, *lines: str, **extra_fields: object
) -> None:
    fields = report_fields(fetched) | {"analysed": fetched.imported is not None}
    del fields["imported"]
    hint = "They are only listed, until you run: playscape spotify analyse on"
    summary = [*wording.fetch_summary(fetched), *lines]
    _print_result(
        arguments,
        fields | extra_fields,
        summary + [hint] * bool(fetched.playlists and not fetched.imported),
    )


def _print_result(arguments: Namespace, document: object, lines: list[str]) -> None:
    if arguments.json:
        print_json(document)
    else:
        print(*map(one_line, filter(None, lines)), sep="\n")


def _print_stderr(*lines: str) -> None:
    print(*map(one_line, lines), sep="\n", file=sys.stderr)


def _ask(question: str) -> str:
    """Prompts for a line. Returns "" if standard input is not a terminal."""
    if not sys.stdin.isatty():
        return ""
    print(one_line(question), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _confirm(question: str) -> bool:
    return _ask(f"{question} [y/N]").lower() in ("y", "yes")


def _open_page(address: str) -> None:
    _print_stderr("Sign in on this page, in a browser on this computer:", address)
    webbrowser.open(address)
