"""`@tool`: a plain function that a model may call. Its signature is its schema."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

from pkb.threads import in_thread
from tools.run.events import ToolCalled
from tools.run.outcome import Outcome
from tools.run.run import Run
from tools.run.workspace import Refused

Json = dict[str, Any]

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


@dataclass(frozen=True)
class ToolResult:
    text: str  # for the model
    is_error: bool = False
    outcome: Outcome | None = None  # which ends the run


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]  # takes the run first, and returns text or an Outcome
    description: str
    activity: str  # for someone who is watching
    read_only: bool  # such tools run side by side

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def schema(self) -> Json:
        types = get_type_hints(self.function)
        properties = {name: _schema_of(types[p.name]) for name, p in self._parameters.items()}
        required = [name for name, p in self._parameters.items() if p.default is p.empty]
        return {"type": "object", "properties": properties, "required": required}

    async def call(self, run: Run, arguments: Json) -> ToolResult:
        """Do what the model asked, and record it. A failure goes back to the model as an error."""
        parameters = self._parameters
        arguments = {name: value for name, value in arguments.items() if name in parameters}
        keywords = {parameters[name].name: value for name, value in arguments.items()}
        run.emit(ToolCalled(self.name, run.steps, self.activity))
        try:
            if inspect.iscoroutinefunction(self.function):
                value = await self.function(run, **keywords)
            else:
                value = await in_thread(lambda: self.function(run, **keywords))
        except Exception as error:
            text = str(error) or type(error).__name__
            run.observe(
                self.name, arguments, text, "refused" if isinstance(error, Refused) else "error"
            )
            return ToolResult(text, is_error=True)
        result = ToolResult(value) if isinstance(value, str) else ToolResult("Done.", outcome=value)
        run.observe(self.name, arguments, result.text, "ok")
        return result

    @property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        """By the name that the model uses: `in_` is "in"."""
        _run, *rest = inspect.signature(self.function).parameters.values()
        return {parameter.name.rstrip("_"): parameter for parameter in rest}


def tool(
    activity: str = "Working", *, read_only: bool = False
) -> Callable[[Callable[..., Any]], Tool]:
    """The docstring is the description, which is paid for on every call.

    A function that is not async runs on a thread.
    """

    def decorate(function: Callable[..., Any]) -> Tool:
        return Tool(function, " ".join((function.__doc__ or "").split()), activity, read_only)

    return decorate


def _field_of(hint: Any) -> Json:
    """Inside an object, null is a value, and a union takes any of its types."""
    if get_origin(hint) is not UnionType:
        return _schema_of(hint)
    schemas = [
        {"type": "null"} if each is NoneType else _schema_of(each) for each in get_args(hint)
    ]
    merged = {name: value for schema in schemas for name, value in schema.items()}
    return merged | {"type": [schema["type"] for schema in schemas]}


def _schema_of(hint: Any) -> Json:
    """Only what a model needs: Pydantic's schemas add titles, defaults and definitions."""
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        properties = {name: _field_of(each) for name, each in get_type_hints(hint).items()}
        required = [name for name in properties if name in hint.__required_keys__]
        return {"type": "object", "properties": properties, "required": required}
    if origin is Literal:
        return {"enum": list(arguments)}
    if type(None) in arguments:  # to leave an argument out is the same as null
        return _schema_of(arguments[0])
    if origin is list:
        return {"type": "array", "items": _schema_of(arguments[0])}
    return {"type": _JSON_TYPES[origin or hint]}
