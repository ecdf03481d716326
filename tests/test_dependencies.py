import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = ["pkb", "tools", "agent", "driver", "eval"]


def imported_by(layer):
    for path in [*ROOT.glob(f"{layer}/**/*.py"), *ROOT.glob(f"{layer}.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_dependency_is_used_declared_and_pinned():
    def name(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    modules = {module for layer in LAYERS for module in imported_by(layer)}
    distributions = packages_distributions()
    used = {name(distributions[m][0]) for m in modules - {*LAYERS, *sys.stdlib_module_names}}
    used.add("python-multipart")  # which Starlette imports to read a form
    assert used == set(map(name, project["dependencies"] + project["optional-dependencies"]["ocr"]))
    assert used <= set(map(name, (ROOT / "constraints.txt").read_text().splitlines()))
