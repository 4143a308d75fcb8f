import pytest

import engine
from explorer.cli import main


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["--version"])
    assert (stopped.value.code, capsys.readouterr().out) == (0, f"playscape {engine.__version__}\n")
