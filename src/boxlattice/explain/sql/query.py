"""Assembly of the query: a `CASE` expression for a rule list, and otherwise the decision rule's plan."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from string import Template
from typing import Any

import attrs

from boxlattice.decisions import ColumnTest, Decision, SqlPlan
from boxlattice.explain.sql.inputs import InputColumn, create_input_columns
from boxlattice.explain.sql.pairs import format_boxes, plan_pairs
from boxlattice.explain.sql.syntax import PORTABLE_SYNTAX, SYNTAXES, Syntax, format_float, join_terms

#: The boxes take three columns per axis, and SQLite allows 2,000.
MAX_AXIS_COUNT = 600
#: The limit on boxes times axes, at which the query has about 10 MB.
MAX_TERM_COUNT = 200_000
#: These steps are read once per box or more, and an engine would otherwise repeat their expressions.
_MATERIALIZED_STEPS = frozenset(("points", "boxes", "fill_tests", "tolerances", "pairs"))


def build_query(
    decision: Decision, table_name: str | Sequence[str], dialect: str, key_columns: Sequence[Any]
) -> str:
    """A `SELECT` of `key_columns` and `prediction`. Other dialects are transpiled from DuckDB's."""
    import sqlglot

    parts = [table_name] if isinstance(table_name, str) else table_name
    if not (isinstance(parts, Sequence) and parts and all(isinstance(part, str) and part for part in parts)):
        raise ValueError(f"table_name must be a name or a (schema, name) tuple, got {table_name!r}")
    if not isinstance(dialect, str) or not dialect:
        raise ValueError(f"dialect must be a name such as 'sqlite' or 'duckdb', got {dialect!r}")
    sqlglot.Dialect.get_or_raise(dialect)
    keys = [key_columns] if isinstance(key_columns, str) else list(key_columns)
    query = _QueryBuilder(decision, SYNTAXES.get(dialect, PORTABLE_SYNTAX), parts, keys).build()
    return query if dialect in SYNTAXES else _transpile_query(query, dialect)


def _transpile_query(query: str, dialect: str) -> str:
    import sqlglot

    tree = sqlglot.parse_one(query.replace(" AS MATERIALIZED (\n", " AS (\n"), "duckdb")
    conversion = tree.find(sqlglot.exp.TimeToUnix)
    # Without a translation, sqlglot emits its internal name for the function, which no engine defines.
    if conversion is not None and conversion.sql(dialect).startswith(conversion.sql_name()):
        raise ValueError(
            f"column {conversion.this.name!r} is a date or a duration, which sqlglot cannot convert to seconds "
            f"for dialect={dialect!r}; convert the column to numbers before fitting"
        )
    return tree.sql(dialect, pretty=True)


@attrs.frozen
class _QueryBuilder:
    decision: Decision
    syntax: Syntax
    table_parts: Sequence[str]
    key_columns: Sequence[Any]

    def build(self) -> str:
        decision = self.decision
        plan, inputs = decision.plan_sql(), create_input_columns(decision.columns, self.syntax)
        if plan.rule_tests is not None:
            return self._build_case(inputs, plan.rule_tests[:-1])
        return self._build_plan([column for column in inputs if decision.weights[column.axes].any()], plan)

    def _build_case(self, inputs: list[InputColumn], rule_tests: list[list[ColumnTest]]) -> str:
        """`rule_tests` has the conditions of the rules before the `else` rule."""
        used_indices = sorted({test.column_index for tests in rule_tests for test in tests})
        _check_size(len(used_indices), sum(map(len, rule_tests)))
        codes, labels, cases = self.decision.granules.codes, self._format_labels(), []
        for tests, code in zip(rule_tests, codes[:-1], strict=True):
            conditions = [inputs[test.column_index].format_condition(test) for test in tests]
            cases.append(f"  WHEN {join_terms('AND', conditions, 'TRUE')} THEN {labels[code]}\n")
        inputs = [inputs[index] for index in used_indices]
        default = labels[codes[-1]]
        prediction = f"CASE\n{''.join(cases)}  ELSE {default}\nEND" if cases else default
        return self._assemble({"inputs": self._format_inputs(inputs)}, prediction, self._name_step("inputs"))

    def _build_plan(self, inputs: list[InputColumn], plan: SqlPlan) -> str:
        decision, weights = self.decision, self.decision.metric.weights
        axes = [axis for column in inputs for axis in column.axes if weights[axis]]
        _check_size(len(axes), len(axes) * len(decision.granules))
        points, filled_axes = ["ROW_NUMBER() OVER () AS row_id", *self._list_key_aliases()], []
        for axis, coordinate, filled in (item for column in inputs for item in column.generate_coordinates()):
            if weights[axis]:
                points.append(f"{coordinate} AS x_{axis}")
            if weights[axis] and filled:
                points.append(f"{filled} AS filled_{axis}")
                filled_axes.append(axis)
        templates = plan_pairs(decision, plan, axes, filled_axes, self.syntax) | plan.steps
        names = {name: self._name_step(name) for name in ("inputs", "points", "boxes", *templates)}
        substitutions = names | {name: format_float(value) for name, value in plan.scalars.items()}
        steps = {
            "inputs": self._format_inputs(inputs),
            "points": "SELECT " + ",\n    ".join(points) + f"\n  FROM {names['inputs']}",
            "boxes": textwrap.indent(format_boxes(decision, plan, axes), "  ").lstrip(),
            # A user's text is never part of a template.
            **{
                name: re.sub(r"\n +", "\n    ", Template(text).substitute(substitutions))
                for name, text in templates.items()
            },
        }
        cases = " ".join(f"WHEN {code} THEN {label}" for code, label in enumerate(self._format_labels()))
        source = f"{names[list(templates)[-1]]} AS decided JOIN {names['boxes']} USING (number)"
        if self.key_columns:
            source += f" JOIN {names['points']} USING (row_id)"
        return self._assemble(steps, f"CASE code {cases} END", f"{source} ORDER BY decided.row_id")

    def _format_inputs(self, inputs: list[InputColumn]) -> str:
        quote, keys = self.syntax.quote_name, zip(self.key_columns, self._list_key_aliases(), strict=True)
        columns = [f"source.{quote(key)} AS {alias}" for key, alias in keys]
        columns += [f"{column.value} AS {column.name}" for column in inputs]
        table = f"{'.'.join(map(quote, self.table_parts))} AS source{self.syntax.scan_hint}"
        return "SELECT " + ",\n    ".join(columns or ["1 AS unused"]) + f"\n  FROM {table}"

    def _assemble(self, steps: dict[str, str], prediction: str, source: str) -> str:
        definitions = ",\n".join(
            f"{self._name_step(name)} AS {'MATERIALIZED ' * (name in _MATERIALIZED_STEPS)}(\n  {text}\n)"
            for name, text in steps.items()
        )
        keys = zip(self._list_key_aliases(), map(self.syntax.quote_name, self.key_columns), strict=True)
        columns = ", ".join([*(f"{alias} AS {name}" for alias, name in keys), f"{prediction} AS prediction"])
        return f"WITH {definitions}\nSELECT {columns}\nFROM {source}"

    def _format_labels(self) -> list[str]:
        return list(map(self.syntax.format_literal, self.decision.granules.classes))

    def _list_key_aliases(self) -> list[str]:
        return [f"boxlattice_key_{index}" for index in range(len(self.key_columns))]

    def _name_step(self, name: str) -> str:
        """A step with the table's name would shadow the table."""
        return f"{name}_step" if name == self.table_parts[-1].lower() else name


def _check_size(axis_count: int, term_count: int) -> None:
    if axis_count > MAX_AXIS_COUNT or term_count > MAX_TERM_COUNT:
        raise ValueError(
            f"the model has {axis_count:,} axes and {term_count:,} terms, but to_sql allows {MAX_AXIS_COUNT} and "
            f"{MAX_TERM_COUNT:,}; select fewer columns, or fit presets.make_rule_list() or presets.compact()"
        )
