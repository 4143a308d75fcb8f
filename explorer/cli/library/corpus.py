"""List the public corpora, or download one, import it and map it."""

import sys
from argparse import ArgumentParser, Namespace

import engine
from engine.progress import sub_report
from engine.sources import CORPORA, PublicCorpus, find_corpus
from explorer.cli.output import one_line, print_json, progress_bar, report_fields
from explorer.paths import downloads
from explorer.wording import format_count, import_summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=[corpus.key for corpus in CORPORA])
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument("--url", help="download it from this mirror")
    origin.add_argument("--file", help="import this copy, and download nothing")
    parser.add_argument("--downloads", default=downloads(), metavar="DIR", help="where it waits")
    parser.add_argument("--keep", action="store_true", help="keep the download afterwards")
    parser.add_argument("--no-map", action="store_true", help="don't train a model afterwards")
    parser.set_defaults(creates_library=True)


def run(arguments: Namespace) -> None:
    if arguments.name:
        _get(find_corpus(arguments.name), arguments)
    elif arguments.json:
        print_json([vars(corpus) for corpus in CORPORA])
    else:
        print(*map(_describe, CORPORA), "Get one with: playscape corpus NAME", sep="\n\n")


def _get(corpus: PublicCorpus, arguments: Namespace) -> None:
    from engine.model import pending_training
    from engine.sources import corpus_coverage, get_corpus, import_corpus

    print(_describe(corpus), file=sys.stderr)
    with engine.Library(arguments.library) as library, progress_bar() as report:
        share = 1 if arguments.no_map else 0.5
        part, rest = sub_report(report, 0, share), sub_report(report, share, 1)
        if arguments.file:
            imported = import_corpus(library, corpus, arguments.file, part)
        else:
            options = {"url": arguments.url, "keep": arguments.keep}
            imported = get_corpus(library, corpus, arguments.downloads, part, **options)
        coverage = corpus_coverage(library, corpus)
        settings = None if arguments.no_map else pending_training(library, after_corpus=True)
        model = settings and engine.train(library, settings, rest).info
    if arguments.json:
        more = {"model": model and model.id, "coverage": coverage and vars(coverage)}
        print_json(report_fields(imported) | more)
        return
    print(*map(one_line, import_summary(imported, detailed=True)), sep="\n")
    if coverage:
        print(coverage)
    if model:
        print(f"Model {model.id} maps {format_count(model.playlists, 'playlist')}.")


def _describe(corpus: PublicCorpus) -> str:
    facts = (f"  {label + ':':8}{text}" for label, text in corpus.facts.items())
    return "\n".join([f"{corpus.key}: {corpus.name}. {corpus.about}", *facts])
