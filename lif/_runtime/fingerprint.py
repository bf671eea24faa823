"""A digest of values and of all the code that they reach, for cache keys.

A function is its bytecode, defaults, closure and every global that it names, followed
recursively; so editing a helper or a constant changes the digest, and editing a comment
does not. An installed library is its version. An object whose state cannot be read gets
a new digest each time, so that nothing made with it is ever reused.
"""

import dis
import hashlib
import importlib.metadata
import importlib.util
import sys
import uuid
from functools import cache, cached_property, lru_cache
from inspect import iscode
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

PLUMBING = {"lif.cache", "lif.errors", "lif.fingerprint", "lif.parallel"}  # shapes no result


def fingerprint(*values: object) -> str:
    """Return 32 hexadecimal digits that change with anything `values` hold or run."""
    walk = _Walk()
    walk.add(values)
    return walk.digest.hexdigest()[:32]


@cache
def _library(module: str) -> str | None:
    """Return what identifies the library that holds `module`; None for editable code."""
    top = module.partition(".")[0]
    if module in PLUMBING:
        return module
    if top in ("lif", "__main__"):
        return None
    origin = getattr(sys.modules.get(top), "__file__", None)
    if origin is None and top not in sys.modules and (spec := importlib.util.find_spec(top)):
        origin = spec.origin
    if origin and {"site-packages", "dist-packages"} & set(Path(origin).parts):
        try:
            distribution = importlib.metadata.distribution(top)
            version = distribution.version
            if distribution.read_text("direct_url.json"):  # built locally, perhaps edited too
                version += str(distribution.read_text("RECORD"))
        except importlib.metadata.PackageNotFoundError:
            version = getattr(importlib.import_module(top), "__version__", "")
        return f"{top} {version} {hashlib.sha256(Path(origin).read_bytes()).hexdigest()}"
    return top if top in sys.stdlib_module_names else None


@lru_cache(maxsize=4096)
def _steps(code: CodeType) -> list[dis.Instruction]:
    """Return the instructions of `code` and of the functions within it."""
    inner = (_steps(c) for c in code.co_consts if iscode(c))
    return [*dis.get_instructions(code), *(step for steps in inner for step in steps)]


@lru_cache(maxsize=4096)
def _program(code: CodeType) -> str:
    """Return a digest of the instructions, whatever lines they are on."""
    steps = _steps(code)
    return fingerprint(*((s.opname, None if iscode(s.argval) else s.argval) for s in steps))


class _Walk:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.seen: dict[int, tuple[int, object]] = {}  # holds on to each, so ids stay unique

    def add(self, value: Any) -> None:
        kind = type(value)
        self.digest.update(kind.__name__.encode())
        if value is None or value is ... or kind in (bool, int, float, complex, str, bytes):
            self.digest.update(repr(value).encode())
        elif isinstance(value, np.ndarray) and value.dtype != object:
            self.add((value.dtype.str, value.shape))
            self.digest.update(value.tobytes())
        elif kind is tuple:
            self.add(len(value))
            for item in value:
                self.add(item)
        elif id(value) in self.seen:
            self.add(self.seen[id(value)][0])
        else:
            self.seen[id(value)] = len(self.seen), value
            self.add(self.parts(value))

    def parts(self, value: Any) -> object:
        """Return what `value` is made of."""
        if type(value) in (list, dict):
            return tuple(value.items() if isinstance(value, dict) else value)
        if isinstance(value, set | frozenset):
            return tuple(sorted(fingerprint(item) for item in value))
        if isinstance(value, ModuleType):
            return value.__name__, _library(value.__name__)
        if isinstance(value, FunctionType):
            return self.function(value)
        if isinstance(value, type):
            if library := _library(value.__module__):
                return library, value.__qualname__
            members = {
                name: member
                for name, member in vars(value).items()
                if not name.startswith(("__", "_abc_"))
                or (name.startswith("__") and isinstance(member, FunctionType))
            }
            return value.__qualname__, value.__bases__, members
        if isinstance(value, BuiltinFunctionType):
            return value.__qualname__, _library(value.__module__ or "builtins"), value.__self__
        if isinstance(value, property):
            return value.fget
        if isinstance(value, cached_property):
            return value.func
        if hasattr(value, "__wrapped__"):  # numba, functools.cache, staticmethod
            return value.__wrapped__
        if isinstance(value, np.ufunc):
            return value.__name__
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            return uuid.uuid4().hex
        if isinstance(reduced, str):
            return reduced
        return reduced[:3], tuple(tuple(items or ()) for items in reduced[3:5])

    def function(self, function: FunctionType) -> object:
        if library := _library(function.__module__ or "builtins"):
            return library, function.__qualname__
        steps = _steps(function.__code__)
        names = sorted({s.argval for s in steps if s.opcode in dis.hasname})
        imports = [s.argval for s in steps if s.opname == "IMPORT_NAME" and s.argval]
        reached = [function.__globals__.get(s.argval) for s in steps if s.opname == "LOAD_GLOBAL"]
        reached += [cell.cell_contents for cell in function.__closure__ or ()]
        reached += [
            _library(name) or sys.modules.get(name) or _try_import(name) for name in imports
        ]
        reached += [item for item in vars(function).items() if not item[0].startswith("__")]
        for module in reached:  # `helpers.blur` reaches `blur`; the list grows as it is read
            if isinstance(module, ModuleType) and not _library(module.__name__):
                members = [getattr(module, name, None) for name in names]
                reached += [m for m in members if not any(m is r for r in reached)]
        defaults = function.__defaults__, function.__kwdefaults__
        return _program(function.__code__), defaults, tuple(reached)


def _try_import(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None
