"""The JSON Schema of a scenario file, with which an editor completes and checks its keys."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import CoreSchema, NullableSchema, WithDefaultSchema

from tourney.algorithms import registry
from tourney.core.goals import GOALS
from tourney.formats import model_kinds
from tourney.scenario.algorithm import algorithm_table
from tourney.scenario.model import model_table
from tourney.scenario.schema import AlgorithmAxis, AlgorithmTable, Document, ModelAxis, Table


class _ForToml(GenerateJsonSchema):
    """TOML has no null, and a key needs no title."""

    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: WithDefaultSchema) -> JsonSchemaValue:
        found = super().default_schema(schema)
        return {key: value for key, value in found.items() if value is not None}

    def field_title_should_be_set(self, schema: CoreSchema | Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    """It knows every key and its type. Rules that tie keys together are checked only when a file is loaded."""
    schema = _of(Document)
    models = [_case("kind", kind, model_table(kind), ModelAxis) for kind in model_kinds()]
    algorithms = [_case("name", name, algorithm_table(name), AlgorithmAxis) for name in registry()]
    names = {"anyOf": [{"enum": list(registry())}, {"type": "string", "pattern": r"\.py:\w+$"}]}
    shared = _of(AlgorithmTable)["properties"] | _of(AlgorithmAxis)["properties"] | {"name": names}
    defaults = (algorithm_table(goal.default_algorithm).model_fields for goal in GOALS.values())
    keys = list(dict.fromkeys([*shared, *(key for fields in defaults for key in fields)]))
    unnamed = {"if": {"not": {"required": ["name"]}}, "then": {"propertyNames": {"enum": keys}}}
    schema["$defs"] |= {
        "model": {
            "type": "object",
            "properties": _of(ModelAxis)["properties"] | {"kind": {"enum": list(model_kinds())}},
            "required": ["kind"],
            "allOf": models,
        },
        "algorithm": {"type": "object", "properties": shared, "allOf": [unnamed, *algorithms]},
    }
    for noun in ("model", "algorithm"):
        table = {"$ref": f"#/$defs/{noun}"}
        schema["properties"] |= {noun: table, f"{noun}s": {"type": "array", "items": table}}
    return {"$schema": _ForToml.schema_dialect} | schema | {"title": "A tourney scenario"}


def _of(table: type[Table]) -> dict[str, Any]:
    return table.model_json_schema(schema_generator=_ForToml)


def _case(key: str, word: str, table: type[Table], axis: type[Table]) -> dict[str, Any]:
    """The keys of the table whose `key` is `word`. None is required, since it may stand in `vary`."""
    keys = _of(table)["properties"]
    shared = AlgorithmTable.model_fields if issubclass(table, AlgorithmTable) else [key]
    return {
        "if": {"properties": {key: {"const": word}}, "required": [key]},
        "then": {
            "properties": {name: value for name, value in keys.items() if name not in shared}
            | {"vary": {"propertyNames": {"enum": [name for name in keys if name != key]}}},
            "propertyNames": {"enum": [*keys, *axis.model_fields]},
        },
    }
