"""Find the top-level definitions that a function uses, directly or through others."""

import ast
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import resolve_name
from pathlib import Path

from truescore.publish.fingerprint.essence import is_mere_wording

# These word, draw, declare or report progress. The options' values are saved with the results.
_DECIDE_NO_NUMBER = (
    "truescore.core.errors",
    "truescore.core.notices",
    "truescore.core.options",
    "truescore.core.progress",
    "truescore.core.results",
    "truescore.inputs.options",
    "truescore.render",
    "truescore.version",
)


def reached_from(function: Callable[..., object]) -> tuple[list[ast.AST], set[str]]:
    """The code that `function` can reach, and the names that it takes from libraries."""
    search = _Search({"truescore", function.__module__.partition(".")[0]})
    name = function.__qualname__.partition(".")[0]
    search.follow(function.__module__, name if name.isidentifier() else None)
    search.follow_called_steps()
    return search.found, search.libraries


@dataclass
class _Module:
    name: str
    file: Path
    definitions: dict[str, list[ast.stmt]] = field(default_factory=lambda: defaultdict(list))
    imports: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    others: list[ast.stmt] = field(default_factory=list)  # run on import, and may alter the rest

    def __post_init__(self) -> None:
        tree = ast.parse(self.file.read_bytes())
        for statement in tree.body:
            for name in (names := _names_defined(statement)):
                self.definitions[name].append(statement)
            if not names and not _only_imports(statement):
                self.others.append(statement)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self.imports[alias.asname or alias.name.partition(".")[0]].add(alias.name)
            elif isinstance(node, ast.ImportFrom):
                origin = resolve_name("." * node.level + (node.module or ""), self.package)
                for alias in node.names:
                    self.imports[alias.asname or alias.name].add(f"{origin}.{alias.name}")

    @property
    def package(self) -> str:
        return self.name if self.file.stem == "__init__" else self.name.rpartition(".")[0]


class _Search:
    def __init__(self, packages: set[str]) -> None:
        self.found: list[ast.AST] = []
        self.libraries: set[str] = set()
        self._packages = packages
        self._modules: dict[str, _Module | None] = {}
        self._seen: set[object] = set()
        self._attributes: set[str] = set()
        self._steps: list[tuple[_Module, ast.keyword]] = []

    def follow(self, module_name: str, name: str | None) -> None:
        """Take in one name of a module, or with None all that it defines."""
        if (module_name, name) in self._seen or module_name.startswith(_DECIDE_NO_NUMBER):
            return
        self._seen.add((module_name, name))
        if not (module := self._module(module_name)):
            return
        for each in [name] if name else list(module.definitions):
            for statement in (*module.others, *module.definitions.get(each, ())):
                self._take(module, statement)
            for target in module.imports.get(each, ()):
                self._follow_import(target)

    def follow_called_steps(self) -> None:
        """Of a record of functions, such as a kind, only those that are looked up count."""
        while called := [step for step in self._steps if step[1].arg in self._attributes]:
            self._steps = [step for step in self._steps if step not in called]
            for module, keyword in called:
                self._take(module, keyword)

    def _follow_import(self, target: str) -> None:
        if target.partition(".")[0] not in self._packages:
            self.libraries |= {target} if _is_library(target) else set()
        elif self._module(target):
            self.follow(target, None)
        else:
            module, _, name = target.rpartition(".")
            self.follow(module, name)

    def _take(self, module: _Module, statement: ast.AST) -> None:
        if statement in self._seen:
            return
        self._seen.add(statement)
        if isinstance(statement, ast.Assign) and _is_record(call := statement.value):
            assert isinstance(call, ast.Call)
            steps = [k for k in call.keywords if k.arg and self._is_function(module, k.value)]
            self._steps += [(module, step) for step in steps]
            call.keywords = [keyword for keyword in call.keywords if keyword not in steps]
        self.found.append(statement)
        self._visit(module, statement)

    def _visit(self, module: _Module, node: ast.AST) -> None:
        match node:
            case _ if is_mere_wording(node):
                return
            case ast.Subscript(ast.Name("Callable")):
                return
            case ast.Subscript(ast.Name("Annotated"), ast.Tuple([annotated, *_])):
                self._visit(module, annotated)
                return
            case ast.Call(ast.Name("import_module"), [ast.JoinedStr()]):
                for file in module.file.parent.glob("[!_]*.py"):  # its neighbours, found by name
                    self.follow(f"{module.package}.{file.stem}", None)
            case ast.Attribute(value, attribute):
                self._attributes.add(attribute)
                imported = module.imports.get(value.id, ()) if isinstance(value, ast.Name) else ()
                if own := [target for target in imported if self._module(target)]:
                    for target in own:
                        self.follow(target, attribute)
                    return
            case ast.Name(name):
                self.follow(module.name, name)
        for child in ast.iter_child_nodes(node):
            self._visit(module, child)

    def _is_function(self, module: _Module, value: ast.expr) -> bool:
        if not isinstance(value, ast.Name):
            return isinstance(value, ast.Lambda | ast.Attribute)
        defined = module.definitions.get(value.id, ())
        return value.id in module.imports or any(isinstance(d, ast.FunctionDef) for d in defined)

    def _module(self, name: str) -> _Module | None:
        if name not in self._modules:
            file = _source_file(name) if name.partition(".")[0] in self._packages else None
            self._modules[name] = _Module(name, file) if file else None
        return self._modules[name]


def _source_file(name: str) -> Path | None:
    """Found without importing it, which for an analysis is slow."""
    if loaded := getattr(sys.modules.get(name), "__file__", None):
        return Path(loaded)
    package, *parts = name.split(".")
    places = [Path(root, *parts) for root in getattr(sys.modules.get(package), "__path__", ())]
    files = [file for at in places for file in (at / "__init__.py", at.with_suffix(".py"))]
    # Some file systems ignore case, and would take the class Board for board.py.
    return next((file for file in files if file.is_file() and name.islower()), None)


def _names_defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
            return [name]
        case ast.Assign(targets):
            nodes = [node for target in targets for node in ast.walk(target)]
            return [node.id for node in nodes if isinstance(node, ast.Name)]
    return []


def _only_imports(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
        case ast.If(ast.Name("TYPE_CHECKING")):
            return True
    return False


def _is_record(value: ast.expr) -> bool:
    return (
        isinstance(value, ast.Call) and isinstance(value.func, ast.Name) and value.func.id.istitle()
    )


def _is_library(name: str) -> bool:
    """Names for annotations come and go without changing a number."""
    return not name.startswith(("typing", "collections.abc", "numpy.typing"))
