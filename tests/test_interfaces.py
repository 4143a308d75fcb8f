"""Packages use each other only through the interfaces in their `__init__.pyi`."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
STUBS = [stub for top in ("engine", "explorer") for stub in (ROOT / top).glob("*/**/__init__.pyi")]


def imports_of(file):
    return [
        node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom)
    ]


def test_no_module_reaches_into_another_package():
    reaches = []
    for file in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("explorer/**/*.py")):
        for node in imports_of(file):
            parts = (node.module or "").split(".")
            if parts[0] in ("engine", "explorer") and len(parts) > 1:
                stub = ROOT.joinpath(*parts, "__init__.pyi")
                listed = (
                    {a.name for n in imports_of(stub) for a in n.names} if stub.exists() else None
                )
                package = stub.parent if stub.exists() else stub.parent.parent
                is_outside = package.parent != ROOT and not file.is_relative_to(package)
                if is_outside and not (listed and listed >= {a.name for a in node.names}):
                    reaches.append(f"{file.relative_to(ROOT)}: {ast.unparse(node)}")
    assert not reaches


def test_no_name_of_an_interface_is_hidden_by_a_module():
    """Importing a module binds its name in the package, over any function of that name."""
    hidden = [
        f"{stub.parent.name}.{name.name}"
        for stub in STUBS
        for node in imports_of(stub)
        for name in node.names
        if node.module and any(stub.with_name(name.name + end).exists() for end in ("", ".py"))
    ]
    assert not hidden


def test_the_engines_interfaces_load_neither_torch_nor_qt():
    """import-linter cannot follow a lazy interface."""
    packages = [f"engine.{stub.parent.name}" for stub in ROOT.glob("engine/*/__init__.pyi")]
    script = "".join(f"from {package} import *\n" for package in packages)
    script += "import sys; print(*sorted({'torch', 'gensim', 'PySide6'} & set(sys.modules)))"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True
    )
    assert loaded.stdout.split() == []
