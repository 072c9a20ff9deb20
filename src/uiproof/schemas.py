"""JSON schemas for models and MCP clients, who pay for every character."""

import re
from typing import Any

import msgspec


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def schema_of(kind: type) -> dict[str, Any]:
    """An object's schema, with the types that it uses written in place unless they hold themselves."""
    (root,), components = msgspec.json.schema_components([kind], ref_template="#/$defs/{name}")
    recursive: dict[str, Any] = {}

    def tidy(node: Any, within: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [tidy(each, within) for each in node]
        if not isinstance(node, dict):
            return node
        rest = {key: tidy(value, within) for key, value in node.items() if key not in ("$ref", "discriminator")}
        if reference := node.get("$ref"):
            name = reference.rpartition("/")[2]
            body = {key: value for key, value in components[name].items() if key not in ("title", "description")}
            if name not in within:
                return tidy(body, (*within, name)) | rest
            if name not in recursive:
                recursive[name] = {}
                recursive[name] = tidy(body, (name,))
            return node
        # What may be null may as well be left out.
        if rest.get("default", True) is None and len(rest.get("anyOf", ())) == 2:
            rest |= next(each for each in rest.pop("anyOf") if each != {"type": "null"})
        return {key: value for key, value in rest.items() if value or key not in ("default", "required")}

    schema: dict[str, Any] = tidy(root, ())
    return schema | ({"$defs": recursive} if recursive else {})
