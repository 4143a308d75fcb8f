"""The public names, and the docs that describe them."""

import re
import subprocess
import sys
from inspect import isclass, isfunction
from typing import get_args, get_type_hints

import engine


def test_the_docs_name_every_public_name_and_no_other(pytestconfig):
    pages = ("api", "research", "songs", "making", "sound", "corpora", "spotify")
    texts = ((pytestconfig.rootpath / f"docs/{page}.md").read_text("utf-8") for page in pages)
    documented = set(re.findall(r"\bengine\.([A-Za-z]\w*)", "\n".join(texts)))
    assert documented == set(dir(engine)) == set(engine.__all__)


def test_every_type_that_a_public_function_returns_is_public():
    def types_in(hint):
        return {hint} if isclass(hint) else set().union(*map(types_in, get_args(hint)))

    public = [getattr(engine, name) for name in engine.__all__]
    returned = [types_in(get_type_hints(each)["return"]) for each in public if isfunction(each)]
    own = {each for each in set().union(*returned) if each.__module__.startswith("engine.")}
    assert engine.Suggestion in own
    assert [each for each in own if getattr(engine, each.__name__, None) is not each] == []


def test_importing_the_engine_and_listing_its_names_loads_none_of_it():
    script = "import sys, engine; dir(engine); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in modules if name.startswith(("engine.", "numpy"))] == []


def test_the_version_is_the_changelog_s_newest(pytestconfig):
    changelog = (pytestconfig.rootpath / "CHANGELOG.md").read_text("utf-8")
    assert re.search(r"^## (\d\S+)", changelog, re.MULTILINE)[1] == engine.__version__
