"""Writes the API reference from the signatures and docstrings of what `engine` exports."""

import ast
import inspect
import re
import sys
import textwrap
from itertools import pairwise
from pathlib import Path

import engine

_HEAD = """# API reference

Everything that `engine` exports, from its docstrings. `python docs/redraw.py api` writes this page.
"""
_ENGINE_S_OWN = r": (World|GLObjects|Driver|Iterable.RenderSystem)\b"
"""Only the engine calls a constructor that takes one of these."""


def _signature(function, name):
    arguments = re.sub(r"^(self|cls)(, /)?(, )?", "", ast.unparse(function.args))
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


def _members(definition):
    for statement, docstring in _attributes(definition.body):
        if isinstance(statement, ast.AnnAssign) and not re.match("_|field_checks", statement.target.id):
            yield ast.unparse(statement), docstring
    for function in (one for one in definition.body if isinstance(one, ast.FunctionDef)):
        decorators = " ".join(map(ast.unparse, function.decorator_list))
        if function.name == "__init__":
            for statement, docstring in _attributes(function.body):
                target = ast.unparse(getattr(statement, "target", None) or statement.targets[0])
                if docstring and not target.startswith("self._"):
                    yield target.removeprefix("self."), docstring
        elif function.name[0] == "_" or "overload" in decorators or ".setter" in decorators:
            continue
        elif "property" in decorators:
            yield f"{function.name}: {ast.unparse(function.returns)}", ast.get_docstring(function)
        else:
            owner = f"{definition.name}." if "method" in decorators else ""
            yield _signature(function, owner + function.name), ast.get_docstring(function)


def _without_internals(definition, source):
    """A class marks where its public part ends, or pauses until its methods, with a comment."""
    lines = source.splitlines()[definition.lineno : definition.end_lineno]
    marks = [definition.lineno + at for at, line in enumerate(lines) if line.startswith("    # The rest is for")]
    for is_method in (False, True):
        alike = [one for one in definition.body if isinstance(one, ast.FunctionDef) == is_method]
        if alike and (mark := next((line for line in marks if alike[0].lineno < line < alike[-1].lineno), None)):
            definition.body = [one for one in definition.body if one not in alike or one.lineno < mark]
    return definition


def _class_section(definition):
    bases = [base.id for base in definition.bases if getattr(base, "id", None) in engine.__all__]
    makers = [one for one in definition.body if getattr(one, "name", None) == "__init__" and len(one.args.args) > 1]
    makers = [one for one in makers if not re.search(_ENGINE_S_OWN, ast.unparse(one.args))]
    parts = [f"`{_signature(maker, definition.name)}`" for maker in makers]
    parts += [
        _prose(ast.get_docstring(definition)),
        *(f"It has all of [{base}](#{base.lower()}) too." for base in bases),
    ]
    listed = [
        (head, text) for head, text in _members(definition) if text or not head.startswith(("process", "priority"))
    ]
    members = (f"- `{head}`" + (f": {_prose(text)}" if text else "") for head, text in listed)
    return "\n\n".join(filter(None, [*parts, "\n".join(re.sub(r"\n(?=.)", "\n  ", one) for one in members)]))


def _section(name):
    """Read from the module that `engine` imports the name from."""
    imports = ast.walk(ast.parse(Path(engine.__file__).read_text(encoding="utf-8")))
    module = next(
        one.module for one in imports if isinstance(one, ast.ImportFrom) and name in [n.name for n in one.names]
    )
    body = ast.parse(source := inspect.getsource(sys.modules[module])).body
    classes = {one.name: one for one in body if isinstance(one, ast.ClassDef)}
    if definition := classes.get(name):
        _without_internals(definition, source)
        hidden = [classes[base.id] for base in definition.bases if getattr(base, "id", "").startswith("_")]
        definition.body[1:1] = [statement for base in hidden for statement in base.body[1:]]
        return _class_section(definition)
    for function in (one for one in body if getattr(one, "name", None) == name):
        return f"`{_signature(function, name)}`\n\n{_prose(ast.get_docstring(function))}"
    statement, docstring = next(pair for pair in _attributes(body) if re.match(rf"{name}\b", ast.unparse(pair[0])))
    value = getattr(engine, name)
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
