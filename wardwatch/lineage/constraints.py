"""Value constraints that a query's predicates put on a column, such as `concept = 'heart_rate'`.

Measurements are stored in one long table, so without them every feature would trace to every variable.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations

from sqlglot import exp

Constraint = tuple[exp.Column, frozenset[str]]


def iter_row_constraints(select: exp.Select) -> Iterator[Constraint]:
    """Yield the constraints that every row read by `select` satisfies."""
    if where := select.args.get("where"):
        yield from _iter_implied_constraints(where.this)
    for join in select.args.get("joins") or ():
        if (on := join.args.get("on")) and join.side in ("", "LEFT"):
            yield from (
                constraint
                for constraint in _iter_implied_constraints(on)
                if constraint[0].table == join.alias_or_name
            )


def iter_enclosing_constraints(column: exp.Expr) -> Iterator[Constraint]:
    """Yield the constraints from each `filter`, `if` or `when` that encloses this column reference."""
    child = column
    while (parent := child.parent) and not isinstance(parent, exp.Select):
        if isinstance(parent, exp.Filter):
            yield from _iter_implied_constraints(parent.expression.this)
        elif isinstance(parent, exp.If) and child is parent.args.get("true"):
            yield from _iter_implied_constraints(parent.this)
        elif isinstance(parent, exp.If) and child is parent.this:
            yield from (
                constraint for constraint in _iter_implied_constraints(child) if constraint[0] is column
            )
        elif isinstance(parent, exp.Window):
            return
        child = parent


def select_window_constraints(column: exp.Expr, constraints: Sequence[Constraint]) -> list[Constraint]:
    """Return those of an output row's `constraints` that also hold for the rows in which `column` is read.

    A window function reads other rows, which share only its partition keys with the output row.
    """
    if not (window := column.find_ancestor(exp.Window)):
        return list(constraints)
    return [
        constraint for constraint in constraints if constraint[0] in (window.args.get("partition_by") or ())
    ]


def push_down_constraint(projection: exp.Expr, allowed_values: frozenset[str]) -> Iterator[Constraint]:
    """Yield the constraint on the input of `projection` if its result is in `allowed_values`."""
    if isinstance(projection, exp.Column):
        yield projection, allowed_values
    elif isinstance(projection, exp.Anonymous) and projection.name.lower() == "list_position":
        names, column = projection.expressions[0].expressions, projection.expressions[1]
        if isinstance(column, exp.Column) and names and all(isinstance(name, exp.Literal) for name in names):
            yield (
                column,
                frozenset(
                    name.name for position, name in enumerate(names, 1) if str(position) in allowed_values
                ),
            )


def iter_joined_constraints(select: exp.Expr, constraints: Sequence[Constraint]) -> Iterator[Constraint]:
    """Yield each of `constraints` for the columns that a join of `select` equates with its column."""
    for join in select.args.get("joins") or ():
        if join.side not in ("", "LEFT") or join.kind not in ("", "INNER") or not join.args.get("on"):
            continue
        for condition in _iter_conjuncts(join.args["on"]):
            if isinstance(condition, exp.EQ):
                for left, right in permutations((condition.this, condition.expression)):
                    # A left join keeps every row of its left side, whatever is known of the joined one.
                    if isinstance(right, exp.Column) and (not join.side or right.table == join.alias_or_name):
                        yield from ((right, values) for column, values in constraints if column == left)


def _iter_implied_constraints(predicate: exp.Expr) -> Iterator[Constraint]:
    for condition in _iter_conjuncts(predicate):
        if isinstance(condition, exp.EQ | exp.In) and isinstance(condition.this, exp.Column):
            values = condition.expressions or [condition.expression]
            if all(isinstance(value, exp.Literal) for value in values):
                yield condition.this, frozenset(value.name for value in values)


def _iter_conjuncts(predicate: exp.Expr) -> Iterator[exp.Expr]:
    predicate = predicate.unnest()
    if isinstance(predicate, exp.And):
        yield from _iter_conjuncts(predicate.this)
        yield from _iter_conjuncts(predicate.expression)
    else:
        yield predicate
