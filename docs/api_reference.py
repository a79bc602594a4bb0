"""Writes the API reference from the signatures and docstrings of what `engine` exports."""

import ast
import inspect
import re
import sys
import textwrap
from itertools import pairwise
from pathlib import Path

import esper

import engine

_HEAD = """# API reference

Everything that `engine` exports, from its docstrings. `python docs/redraw.py api` writes this page.
"""
_ENGINE_S_OWN = r": (World|GLObjects|Driver|Iterable.RenderSystem|Animator)\b|\bwhen_paused: bool,"
"""Only the engine calls a constructor that takes one of these."""
_OF_ANY_SYSTEM = {"process", "priority", "reads", "may_read", "writes"}
"""Listed only where they have something to say."""
_INTERNAL = {
    "Audio": "advance end_scene",
    "Camera": "check_planes",
    "Clock": "advance",
    "Device": "objects most_anisotropy draws",
    "Framebuffer": "serial",
    "Lighting": "rays",
    "Menu": "arrange",
    "Program": "serial variant inputs",
    "Task": "function lasting when_paused owner",
    "Transform": "row",
    "Tween": "ease seconds subject ends on_release order",
    "Voice": "mix",
    "Widget": "area",
}
"""By class, what other parts of the engine use and a game does not."""


def _signature(function, name):
    arguments = re.sub(r"^(self|cls)(, /)?(, )?", "", ast.unparse(function.args))
    arguments = re.sub(r"(\*\*\w+): Unpack\[\w+\]", r"\1", arguments)
    returns = ast.unparse(function.returns) if function.returns else "None"
    return f"{name}({arguments})" + (f" -> {returns}" if returns != "None" else "")


def _prose(docstring):
    """Arguments become a list; other text is left as it was written."""
    text, _, arguments = inspect.cleandoc(docstring or "").partition("\nArgs:\n")
    return text.strip() + re.sub(r"^(\w+):", r"- `\1`:", "\n\n" + textwrap.dedent(arguments), flags=re.M).rstrip()


def _attributes(body):
    """Each assignment among these statements, with the string that follows it."""
    for statement, following in pairwise([*body, None]):
        if isinstance(statement, ast.AnnAssign | ast.Assign):
            is_string = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            yield statement, following.value.value if is_string else None


def _fields(initializer):
    """The attributes that an `__init__` assigns, each with its type if that is given, and its string."""
    types = {one.arg: one.annotation for one in ast.walk(initializer.args) if isinstance(one, ast.arg)}
    docstrings = dict(_attributes(initializer.body))
    for statement in (one for one in ast.walk(initializer) if isinstance(one, ast.AnnAssign | ast.Assign)):
        for one in ast.walk(statement):
            if isinstance(one, ast.Attribute) and isinstance(one.ctx, ast.Store) and ast.unparse(one.value) == "self":
                is_argument = statement.value and ast.unparse(statement.value) == one.attr
                kind = getattr(statement, "annotation", None) or (is_argument and types.get(one.attr))
                yield one.attr, one.attr + (f": {ast.unparse(kind)}" if kind else ""), docstrings.get(statement)


def _members(definition):
    """The name, heading and docstring of each."""
    for statement, docstring in _attributes(definition.body):
        if isinstance(statement, ast.AnnAssign):
            head = re.sub(r"= checks.VectorField\((.*)\)", r"= \1", ast.unparse(statement))
            yield statement.target.id, head.replace("VectorField", "Vector"), docstring
        else:
            names = (one.id for one in ast.walk(statement.targets[0]) if isinstance(one, ast.Name))
            yield from ((name, name, docstring) for name in names)
    for function in (one for one in definition.body if isinstance(one, ast.FunctionDef)):
        name, decorators = function.name, " ".join(map(ast.unparse, function.decorator_list))
        if name == "__init__":
            yield from _fields(function)
        elif "overload" in decorators or ".setter" in decorators:
            continue
        elif "property" in decorators:
            yield name, f"{name}: {ast.unparse(function.returns)}", ast.get_docstring(function)
        else:
            owner = f"{definition.name}." if "method" in decorators else ""
            yield name, _signature(function, owner + name), ast.get_docstring(function)


def _definition(kind):
    """A class's syntax, and the names that follow a comment "The rest is for": among its fields, or its methods."""
    source = inspect.getsource(sys.modules[kind.__module__])
    definition = next(one for one in ast.parse(source).body if getattr(one, "name", None) == kind.__name__)
    lines = source.splitlines()[definition.lineno : definition.end_lineno]
    marks = [definition.lineno + at for at, line in enumerate(lines) if line.startswith("    # The rest is for")]
    internal = []
    for is_method in (False, True):
        alike = [one for one in definition.body if isinstance(one, ast.FunctionDef) == is_method]
        if alike and (mark := next((line for line in marks if alike[0].lineno < line < alike[-1].lineno), None)):
            internal += [one for one in alike if one.lineno > mark]
    return definition, {name for name, *_ in _members(ast.ClassDef(name=kind.__name__, body=internal))}


def _public_members(kinds):
    """Of a class and its unexported bases. A member is headed as it is most fully declared."""
    found, internal = {}, {"field_checks"}
    for kind in reversed(kinds):
        definition, marked = _definition(kind)
        internal |= marked | set(_INTERNAL.get(kind.__name__, "").split())
        for name, head, text in _members(definition):
            old_head, old_text = found.get(name, (name, None))
            is_fuller = head != name and (text or old_head == name or " = " in head)
            found[name] = head if is_fuller else old_head, text or old_text
    if issubclass(kinds[0], esper.Processor):
        internal |= {name for name, (head, text) in found.items() if name in _OF_ANY_SYSTEM and not text}
    return [member for name, member in found.items() if name[0] != "_" and name not in internal]


def _class_section(kind):
    bases = [base for base in kind.__bases__ if getattr(engine, base.__name__, None) is base]
    inherited = {ancestor for base in bases for ancestor in base.__mro__}
    kinds = [one for one in kind.__mro__ if one.__module__.startswith("engine.") and one not in inherited]
    definition, _ = _definition(kind)
    makers = [one for one in definition.body if getattr(one, "name", None) == "__init__" and len(one.args.args) > 1]
    makers = [one for one in makers if not re.search(_ENGINE_S_OWN, ast.unparse(one.args))]
    parts = [f"`{_signature(maker, definition.name)}`" for maker in makers]
    parts += [
        _prose(ast.get_docstring(definition)),
        *(f"It has all of [{base.__name__}](#{base.__name__.lower()}) too." for base in bases),
    ]
    members = (f"- `{head}`" + (f": {_prose(text)}" if text else "") for head, text in _public_members(kinds))
    return "\n\n".join(filter(None, [*parts, "\n".join(re.sub(r"\n(?=.)", "\n  ", one) for one in members)]))


def _section(name):
    """Read from the module that `engine` imports the name from."""
    imports = ast.walk(ast.parse(Path(engine.__file__).read_text(encoding="utf-8")))
    module = next(
        one.module for one in imports if isinstance(one, ast.ImportFrom) and name in [n.name for n in one.names]
    )
    if inspect.isclass(value := getattr(engine, name)):
        return _class_section(value)
    body = ast.parse(inspect.getsource(sys.modules[module])).body
    for function in (one for one in body if getattr(one, "name", None) == name):
        return f"`{_signature(function, name)}`\n\n{_prose(ast.get_docstring(function))}"
    statement, docstring = next(pair for pair in _attributes(body) if re.match(rf"{name}\b", ast.unparse(pair[0])))
    shown = (
        ", ".join(f"`{item}`" for item in value)
        if isinstance(value, dict | tuple)
        else f"`{ast.unparse(statement.value)}`"
    )
    return "\n\n".join(filter(None, [_prose(docstring), shown]))


def api_reference():
    names = sorted(engine.__all__, key=str.lower)
    index = " · ".join(f"[{name}](#{name.lower()})" for name in names)
    return "\n".join([_HEAD, index, *(f"\n## {name}\n\n{_section(name)}" for name in names)]) + "\n"
