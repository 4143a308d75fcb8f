from PySide6.QtWidgets import QWidget

from explorer.dialogs.library.encoding import EncodingDialog


def test_the_chosen_encoding_is_previewed_and_passed_on(qtbot, tmp_path):
    (file := tmp_path / "a.csv").write_bytes("artist,title\nКино,Группа крови\n".encode("cp1251"))
    qtbot.addWidget(parent := QWidget())
    chosen = []
    dialog = EncodingDialog(parent, str(file), chosen.append)
    names = [dialog.encodings.item(row).text() for row in range(dialog.encodings.count())]
    assert names[0] == "Cyrillic (Windows-1251)"
    assert dialog.preview.toPlainText() == "Кино,Группа крови"
    dialog.encodings.setCurrentRow(names.index("Western European (Windows-1252)"))
    assert dialog.preview.toPlainText().startswith("Êèíî")
    dialog.start.click()
    assert chosen == ["cp1252"]


def test_a_file_that_has_gone_cannot_be_imported(qtbot, tmp_path):
    qtbot.addWidget(parent := QWidget())
    dialog = EncodingDialog(parent, str(tmp_path / "gone.csv"), print)
    assert "no such file" in dialog.preview.toPlainText()
    assert not dialog.start.isEnabled()
