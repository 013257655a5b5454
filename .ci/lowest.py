"""Print each dependency pinned to the lowest version that pyproject.toml allows, and test tools."""

import tomllib
from pathlib import Path

# The linters would pull some dependencies above their bounds, and no test needs them.
CHECKERS = ("build", "import-linter", "mypy", "ruff", "types-")

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"]:
    print(requirement.replace(">=", "==", 1))
for tool in project["optional-dependencies"]["dev"]:
    if not tool.startswith(CHECKERS) and "-stubs" not in tool:
        print(tool)
