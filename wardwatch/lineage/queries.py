"""Which columns of its inputs each column of one query is computed from.

Where the SQL is ambiguous, the result over-approximates: it may list extra columns, but omits none.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from sqlglot import Dialect, TokenType, exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope, find_all_in_scope

from wardwatch.lineage.constraints import (
    Constraint,
    iter_enclosing_constraints,
    iter_joined_constraints,
    iter_row_constraints,
    push_down_constraint,
    select_window_constraints,
)

# The allowed values of some columns of a table or subquery, by column name.
Constraints = frozenset[tuple[str, frozenset[str]]]
UNCONSTRAINED: Constraints = frozenset()


class ColumnRead(NamedTuple):
    table: str
    column: str
    constraints: Constraints


class QueryLineage:
    def __init__(self, sql: str, inputs: Mapping[str, Sequence[str]]) -> None:
        """`inputs` maps the SQL name of each table that the query reads to its columns."""
        tree = _parse_sql(sql)
        # Unqualified placeholder names avoid mixing catalog and schema depths, which sqlglot rejects.
        self._input_names = {f"input_{index}": name for index, name in enumerate(inputs)}
        placeholders = {
            exp.table_name(name, dialect="duckdb"): placeholder
            for placeholder, name in self._input_names.items()
        }
        for table in list(tree.find_all(exp.Table)):
            if table.db and (placeholder := placeholders.get(exp.table_name(table))):
                table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
                for argument, value in {
                    "this": exp.to_identifier(placeholder),
                    "db": None,
                    "catalog": None,
                }.items():
                    table.set(argument, value)
        self._input_columns = {
            placeholder: list(inputs[name]) for placeholder, name in self._input_names.items()
        }
        for unpivot in list(tree.find_all(exp.Pivot)):
            statement = _convert_unpivot_clause(unpivot) if unpivot.arg_key == "pivots" else unpivot
            statement.replace(self._rewrite_unpivot_as_union(statement, tree))
        root = build_scope(self._qualify_query(tree))
        assert root is not None
        self._root = root
        self.columns = _get_output_names(root)
        self._scopes = {id(scope.expression): scope for scope in root.traverse()}
        self._cache: dict[tuple[int, str, Constraints], frozenset[ColumnRead]] = {}

    def trace_column(self, column: str, constraints: Constraints = UNCONSTRAINED) -> frozenset[ColumnRead]:
        return self._trace_output_cached(self._root, column.lower(), constraints)

    @cached_property
    def row_selection(self) -> set[ColumnRead]:
        """The columns that determine the row set: those of joins, filters and groupings."""
        return {
            read
            for scope in self._scopes.values()
            for clause in ("joins", "where", "group", "having", "qualify")
            for node in exp.ensure_list(scope.expression.args.get(clause))
            for read in self._trace_expression(scope, node, [])
        }

    def _qualify_query(self, query: exp.Expr) -> Any:
        schema: Any = {
            placeholder: dict.fromkeys(columns, "unknown")
            for placeholder, columns in self._input_columns.items()
        }
        return qualify(query, dialect="duckdb", schema=schema, validate_qualify_columns=False)

    def _rewrite_unpivot_as_union(self, unpivot: exp.Pivot, tree: Any) -> exp.Expr:
        """Rewrite DuckDB's `unpivot t on ... into name n value v`, which sqlglot cannot trace, as a union."""
        select_all = exp.select("*").from_(unpivot.this.copy())
        for preceding_cte in takewhile(lambda cte: cte is not unpivot.find_ancestor(exp.CTE), tree.ctes):
            select_all = select_all.with_(preceding_cte.alias, preceding_cte.this.copy())
        columns = self._qualify_query(select_all).named_selects
        listed_columns = {
            column.name for expression in unpivot.expressions for column in expression.find_all(exp.Column)
        }
        is_exclusion_list = any(expression.find(exp.Star) for expression in unpivot.expressions)
        value_columns = [column for column in columns if (column in listed_columns) != is_exclusion_list]
        id_columns, into = (
            [exp.column(column) for column in columns if column not in value_columns],
            unpivot.args["into"],
        )
        branches = [
            exp.select(
                *id_columns,
                exp.Literal.string(column).as_(into.this.name),
                exp.column(column).as_(into.expressions[0].name),
            ).from_(unpivot.this.copy())
            for column in value_columns
        ]
        return exp.union(*branches, distinct=False)

    def _trace_output_cached(
        self, scope: Scope, name: str, constraints: Constraints
    ) -> frozenset[ColumnRead]:
        key = (id(scope), name, constraints)
        if key not in self._cache:
            self._cache[key] = frozenset()  # Terminates the cycle of a recursive query.
            self._cache[key] = frozenset(self._trace_output(scope, name, constraints))
        return self._cache[key]

    def _trace_output(self, scope: Scope, name: str, constraints: Constraints) -> Iterator[ColumnRead]:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            for branch in scope.set_operation_scopes:
                names = (
                    {}
                    if query.args.get("by_name")
                    else dict(zip(_get_output_names(scope), _get_output_names(branch), strict=False))
                )
                if names.get(name, name) in _get_output_names(branch) or "*" in _get_output_names(branch):
                    renamed = frozenset((names.get(column, column), values) for column, values in constraints)
                    yield from self._trace_output_cached(branch, names.get(name, name), renamed)
        elif not isinstance(query, exp.Select):
            # A table function, such as unnest: each output may depend on all its arguments.
            for inner in scope.traverse():
                for column in inner.columns or inner.expression.find_all(exp.Column):
                    yield from self._trace_reference(inner, column, [])
        elif name in (
            projections := {projection.alias_or_name: projection.unalias() for projection in query.selects}
        ):
            constrained_projections = [
                (projections[column], values) for column, values in constraints if column in projections
            ]
            if not any(
                isinstance(projection, exp.Literal) and projection.name not in values
                for projection, values in constrained_projections
            ):
                pushed_constraints = [
                    constraint
                    for projection in constrained_projections
                    for constraint in push_down_constraint(*projection)
                ]
                yield from self._trace_expression(scope, projections[name], pushed_constraints)
        else:
            yield from self._trace_all_sources(scope, name)

    def _trace_expression(
        self, scope: Scope, expression: exp.Expr, pushed_constraints: list[Constraint]
    ) -> Iterator[ColumnRead]:
        row_constraints = (
            list(iter_row_constraints(scope.expression)) if isinstance(scope.expression, exp.Select) else []
        )
        for node in find_all_in_scope(expression, exp.Column, exp.Select, exp.Window):
            if isinstance(node, exp.Select):
                inner = self._scopes[id(node)]
                yield from (
                    read
                    for name in _get_output_names(inner)
                    for read in self._trace_output_cached(inner, name, UNCONSTRAINED)
                )
            elif isinstance(node, exp.Window) and node.alias:
                for named_window in scope.expression.args.get("windows") or ():
                    if named_window.name == node.alias:
                        yield from self._trace_expression(scope, named_window, [])
            elif isinstance(node, exp.Column):
                outer_constraints = select_window_constraints(node, pushed_constraints)
                constraints = [*outer_constraints, *row_constraints, *iter_enclosing_constraints(node)]
                constraints += list(iter_joined_constraints(scope.expression, constraints))
                for column in (node, *_list_term_lookup_keys(scope, node)):
                    yield from self._trace_reference(scope, column, constraints)

    def _trace_reference(
        self, scope: Scope, column: exp.Column, constraints: Iterable[Constraint]
    ) -> Iterable[ColumnRead]:
        defining_scope: Scope | None = scope
        while defining_scope and column.table not in defining_scope.sources:
            defining_scope = defining_scope.parent
        if defining_scope is None:
            return self._trace_all_sources(scope, column.name)
        merged: dict[str, frozenset[str]] = {}
        for constrained_column, values in constraints:
            if constrained_column.table == column.table:
                merged[constrained_column.name] = merged.get(constrained_column.name, values) & values
        if not all(merged.values()):
            return ()
        return self._trace_source(
            defining_scope.sources[column.table], column.name, frozenset(merged.items())
        )

    def _trace_source(
        self, source: exp.Table | Scope, name: str, constraints: Constraints
    ) -> Iterable[ColumnRead]:
        if isinstance(source, Scope):
            return self._trace_output_cached(source, name, constraints)
        if source.name not in self._input_columns:
            return ()
        columns = [column for column in self._input_columns[source.name] if name in ("*", column.lower())]
        return [ColumnRead(self._input_names[source.name], column, constraints) for column in columns]

    def _trace_all_sources(self, scope: Scope, name: str) -> Iterator[ColumnRead]:
        for _, source in scope.selected_sources.values():
            yield from self._trace_source(source, name, UNCONSTRAINED)


def _parse_sql(sql: str) -> Any:
    dialect = Dialect.get_or_raise("duckdb")
    tokens = dialect.tokenize(sql)
    # sqlglot parses every `map` as a keyword, but DuckDB allows it as a column: mean arterial pressure.
    for token, next_token in pairwise(tokens):
        if (
            token.text.lower() == "map"
            and token.token_type != TokenType.STRING
            and next_token.text not in "({"
        ):
            token.token_type = TokenType.IDENTIFIER
    return dialect.parser().parse(tokens, sql)[0]


def _convert_unpivot_clause(clause: exp.Pivot) -> exp.Pivot:
    """Replace `t unpivot (v for n in (...))` with a subquery in DuckDB's statement form, and return that."""
    table, [field] = clause.parent, clause.fields
    assert table is not None
    clause.pop()
    statement = exp.Pivot(
        this=table.copy(),
        expressions=[exp.column(column.name) for column in field.expressions],
        into=exp.UnpivotColumns(this=field.this, expressions=clause.expressions),
    )
    alias = exp.TableAlias(this=exp.to_identifier(clause.alias or table.alias_or_name))
    table.replace(exp.Subquery(this=statement, alias=alias))
    return statement


def _list_term_lookup_keys(scope: Scope, column: exp.Column) -> list[exp.Column]:
    """If `column` belongs to a joined term table, return the columns by which its row is looked up."""
    for join in scope.expression.args.get("joins") or ():
        if join.alias_or_name == column.table and column.table.endswith("_terms") and join.args.get("on"):
            keys = find_all_in_scope(join.args["on"], exp.Column)
            return [key for key in keys if key.table != column.table]
    return []


def _get_output_names(scope: Scope) -> list[str]:
    return scope.expression.named_selects if isinstance(scope.expression, exp.Selectable) else []
