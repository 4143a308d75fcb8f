from explorer import cli


def test_the_command_says_what_an_exported_model_reveals(trained, tmp_path, capsys):
    cli.main(["--library", str(trained.folder), "models", "--export", "1", str(tmp_path / "m.zip")])
    assert "which tracks and artists it learnt" in capsys.readouterr().err
