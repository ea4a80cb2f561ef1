"""Digests of the library code behind a step, so that a change rebuilds only what it can affect.

Digests are computed from syntax trees without docstrings, so comments and formatting have no effect.
"""

import ast
import hashlib
import inspect
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from platformdirs import user_cache_path
from pydantic_core import to_jsonable_python

from wardwatch.core import paths
from wardwatch.core.errors import CACHE_REMEDY, WardwatchError
from wardwatch.core.files import read_json, write_atomically
from wardwatch.storage.fingerprints import compute_fingerprint

_LIBRARY = __name__.partition(".")[0]
# These decide where results go, never what they are.
_UNHASHED_PACKAGES = (
    "assets",
    "wardwatch.config.loader",
    "wardwatch.core.errors",
    "wardwatch.storage",
    "wardwatch.transform",
    "wardwatch.core.files",
)
_UNHASHED_PREFIXES = tuple(f"{name}." for name in _UNHASHED_PACKAGES)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def compute_module_digest(*modules: str) -> str:
    """Covers the modules, the data files beside them, and their imports from this library or their own."""
    return _hash_modules(modules, {module.partition(".")[0] for module in modules})


def compute_function_digest(function: Callable[..., object]) -> str:
    """Covers a callable, the definitions that it uses in its own file, and the modules that those import.

    The arguments of a partial are covered. Other run-time values, such as attributes, are settings.
    """
    return compute_fingerprint(list(_hash_callable(function, set())))


def _hash_callable(function: Any, visited: set[int], is_wrapped: bool = False) -> Iterator[Any]:
    if id(function) in visited:
        return
    visited.add(id(function))
    if isinstance(function, partial):
        yield from _hash_callable(function.func, visited)
        yield [_serialize_argument(argument) for argument in function.args]
        yield {name: _serialize_argument(argument) for name, argument in function.keywords.items()}
    elif inspect.ismethod(function):
        yield from _hash_callable(function.__func__, visited)
    elif hasattr(function, "__wrapped__"):
        yield from _hash_callable(function.__wrapped__, visited, is_wrapped=True)
    elif isinstance(function, FunctionType):
        code, package = function.__code__, function.__globals__.get("__package__") or ""
        yield _hash_function(code, Path(code.co_filename), package, is_wrapped)
        # A decorator without functools.wraps keeps the decorated function only in a closure.
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell is empty.
                if isinstance(cell.cell_contents, FunctionType):
                    yield from _hash_callable(cell.cell_contents, visited, is_wrapped=True)
    elif inspect.isclass(function) or inspect.isroutine(function):
        yield [function.__qualname__, compute_module_digest(function.__module__)]
    else:
        yield from _hash_callable(type(function).__call__, visited)


def _serialize_argument(argument: Any) -> Any:
    if isinstance(argument, set | frozenset):
        argument = sorted(argument)
    return to_jsonable_python(argument, fallback=compute_function_digest)


@cache
def _hash_function(code: CodeType, file: Path, package: str, is_wrapped: bool) -> str:
    """`file` is an argument because code objects from different files can compare equal."""
    *scopes, node = _find_definition(code, file)
    # A decorator that wraps nothing, such as step_asset, only registers the function.
    decorators = getattr(node, "decorator_list", []) if is_wrapped else []
    body = node.body if isinstance(node.body, list) else [node.body]
    nodes = [*decorators, node.args, *body, *(scope for scope in scopes if isinstance(scope, ast.ClassDef))]
    bindings: defaultdict[str, list[ast.AST]] = defaultdict(list)
    for scope in scopes:
        for name, statement in _iter_bindings(scope):
            bindings[name].append(statement)
    for used_node in nodes:  # The list grows until it contains every definition that is reachable.
        for child in ast.walk(used_node):
            if isinstance(child, ast.Name):
                nodes += bindings.pop(child.id, [])
    modules = _hash_modules(_list_imports(nodes, package), {package.partition(".")[0]})
    return compute_fingerprint([list(map(ast.unparse, nodes)), modules])


def _find_definition(code: CodeType, file: Path) -> list[Any]:
    """Return the syntax node of `code`, preceded by its enclosing scopes from the module inwards."""
    candidates = _index_functions(file).get((code.co_name, code.co_firstlineno))
    if not candidates:
        raise WardwatchError(f"{file} changed after it was imported. Restart Wardwatch.")
    positions = [(line, column) for line, _, column, _ in code.co_positions() if line and column]

    def count_instructions(path: list[Any]) -> int:
        body = path[-1].body
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(start <= position < end for position in positions)

    # Only lambdas can share a name and a line. Of nested ones that tie, the innermost is last.
    return max(reversed(candidates), key=count_instructions) if len(candidates) > 1 else candidates[0]


@cache
def _index_functions(file: Path) -> dict[tuple[str, int], list[list[Any]]]:
    """Map (co_name, co_firstlineno) to the matching functions, each preceded by its enclosing scopes."""
    index = defaultdict(list)

    def visit(node: ast.AST, scopes: list[Any]) -> None:
        if isinstance(node, (ast.Module, ast.Lambda, *_DEFINITIONS)):
            scopes = [*scopes, node]
        if isinstance(node, ast.Lambda):
            index["<lambda>", node.lineno].append(scopes)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            index[node.name, first_line].append(scopes)
        for child in ast.iter_child_nodes(node):
            visit(child, scopes)

    visit(_parse_without_docstrings(file.read_bytes()), [])
    return index


def _iter_bindings(scope: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Yield each name that `scope` binds, with the statement that binds it."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, _DEFINITIONS):
            yield node.name, node
        elif isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], ast.Import([alias])
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, ast.ImportFrom(node.module, [alias], node.level)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            for target in targets:
                yield from ((child.id, node) for child in ast.walk(target) if isinstance(child, ast.Name))
        else:
            yield from _iter_bindings(node)


def _walk_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but skip expressions, which are most of a tree and contain no import or docstring."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _walk_statements(child)


def _parse_without_docstrings(source: bytes) -> ast.Module:
    tree = ast.parse(source)
    for node in _walk_statements(tree):
        if isinstance(node, (ast.Module, *_DEFINITIONS)):
            node.body = [
                statement
                for statement in node.body
                if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
            ]
    return tree


def _hash_modules(modules: Iterable[str], packages: set[str]) -> str:
    """Follow imports within this library and the top-level `packages`. Third-party code is not covered."""
    digests: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in digests and _is_hashed(module, packages) and (scanned := _scan_module(module)):
            digests[module], imported = scanned
            pending += [*imported, module.rpartition(".")[0]]
    return compute_fingerprint(digests)


def _is_hashed(module: str, packages: set[str]) -> bool:
    # The library's __init__.py contains the release number, which must not rebuild every step.
    if module in ("", _LIBRARY) or f"{module}.".startswith(_UNHASHED_PREFIXES):
        return False
    return module.partition(".")[0] in {_LIBRARY, *packages}


@cache
def _scan_module(module: str) -> tuple[str, list[str]] | None:
    if not (file := _find_source_file(module)):
        return None
    is_package = file.name == "__init__.py"
    data_files = _iter_data_files(file.parent) if is_package else iter(())
    if module == paths.__name__:  # through which the library reads the dictionary and other seeds
        data_files = iter(sorted(paths.DBT_PROJECT.rglob("*.csv")))
    code, imported = _normalize_source(file.read_bytes(), module if is_package else module.rpartition(".")[0])
    content = [code.encode(), *(data_file.read_bytes() for data_file in data_files)]
    return hashlib.sha256(b"".join(content)).hexdigest(), imported


def _normalize_source(source: bytes, package: str) -> tuple[str, list[str]]:
    """Return `source` without comments and docstrings, and the names that it imports.

    Parsing every module takes seconds, so the result is cached on disk under a digest of all its inputs.
    """
    key = hashlib.sha256(f"{_compute_normalizer_digest()} {package} ".encode() + source).hexdigest()
    cache_file = user_cache_path("wardwatch") / "code" / f"{key}.json"
    if cache_file.exists():
        code, imported = read_json(cache_file, CACHE_REMEDY)
    else:
        tree = _parse_without_docstrings(source)
        code, imported = ast.unparse(tree), _list_imports([tree], package)
        write_atomically(cache_file, json.dumps([code, imported]))
    return code, imported


@cache
def _compute_normalizer_digest() -> str:
    return hashlib.sha256(sys.version.encode() + Path(__file__).read_bytes()).hexdigest()


def _find_source_file(module: str) -> Path | None:
    """Import nothing: find_spec would import the parents of a dotted name."""
    package, *parts = module.split(".")
    spec = find_spec(package)
    for root in (spec and spec.submodule_search_locations) or ():
        path = Path(root, *parts)
        for file in (path / "__init__.py", path.with_suffix(".py")):
            if file.is_file():
                return file
    return None


def _iter_data_files(directory: Path) -> Iterator[Path]:
    for path in sorted(directory.iterdir()):
        if path.is_file() and path.suffix != ".py":
            yield path
        elif path.is_dir() and path.name != "__pycache__" and not (path / "__init__.py").exists():
            yield from _iter_data_files(path)


def _list_imports(nodes: Iterable[ast.AST], package: str) -> list[str]:
    """Return the absolute names that `nodes` import. Relative imports are resolved against `package`."""
    names = []
    for node in (child for root in nodes for child in _walk_statements(root)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names
