"""The decision rules as relational queries, which `explain.sql` completes with the table's encoding.

A step is a `SELECT` in the SQL that SQLite and DuckDB share. `$name` is an earlier step, a scalar, or one of:

- `$boxes`: a row per granule, with its rule `number`, its class `code` and the plan's `constants`;
- `$pairs`: a row per query and granule, with those columns, `row_id`, `distance`, `rounding_error` (the query's
  tie tolerance) and, if the plan has `centroids`, `centroid_distance`.
"""

from __future__ import annotations

import attrs

from boxlattice.algebra import Floats
from boxlattice.decisions.rule_matching import ColumnTest


@attrs.frozen(eq=False)
class SqlPlan:
    """A decision rule's query. The last step has a row per query: `row_id`, and a `number` of the predicted class."""

    steps: dict[str, str]
    #: Columns of `$boxes`, with a value per granule.
    constants: dict[str, Floats] = attrs.Factory(dict)
    scalars: dict[str, float] = attrs.Factory(dict)
    centroids: Floats | None = None
    #: In place of `steps`, the conditions of a rule list, whose last rule takes all remaining queries.
    rule_tests: list[list[ColumnTest]] | None = None

    def extend(self, other: SqlPlan) -> SqlPlan:
        """Append the steps of `other`, which can read this plan's."""
        return SqlPlan(
            self.steps | other.steps,
            self.constants | other.constants,
            self.scalars | other.scalars,
            self.centroids,
        )


@attrs.frozen(eq=False)
class SqlDistance:
    """The distance from a point to a box.

    `template` can use `$excess` and `$max_excess`, the sum and the maximum of the point's weighted excesses,
    `$width`, the sum of the box's weighted widths where the point has a value, and the other fields' names.
    """

    template: str
    #: Columns of `$boxes`, with a value per granule.
    constants: dict[str, Floats] = attrs.Factory(dict)
    scalars: dict[str, float] = attrs.Factory(dict)


def format_maximum(first: str, second: str) -> str:
    """The engines' two-argument maxima have different names."""
    return f"CASE WHEN {first} > {second} THEN {first} ELSE {second} END"


def _format_is_tied(cost: str, minimum: str) -> str:
    """The tie tolerance of the nearest-box searches."""
    gap = f"{cost} - {minimum}"
    return f"({gap} <= 1e-9 * {minimum} OR ({gap} <= rounding_error AND {gap} <= 1e-3 * {minimum}))"


def _plan_lowest_cost(cost: str, partition: str) -> dict[str, str]:
    """The first rule of lowest cost in each partition. A cost of 0 is reserved for containment."""
    return {
        "costs": f"""SELECT row_id, number, code, rounding_error,
            CASE WHEN distance = 0 THEN 0 ELSE {format_maximum(cost, "1e-300")} END AS cost FROM $pairs""",
        "min_costs": f"SELECT *, MIN(cost) OVER (PARTITION BY {partition}) AS min_cost FROM $costs",
        "nearest": f"""SELECT row_id, MIN(number) AS number, MIN(cost) AS cost FROM $min_costs
            WHERE {_format_is_tied("cost", "min_cost")} GROUP BY {partition}""",
    }


def _plan_highest_odds(name: str, source: str) -> dict[str, str]:
    """The least `first_match` of `source`, or else its first rule of highest `log_odds`."""
    return {
        f"{name}_odds": f"SELECT *, MAX(log_odds) OVER (PARTITION BY row_id) AS max_log_odds FROM ${source}",
        name: f"""SELECT row_id,
            COALESCE(MIN(first_match), MIN(CASE WHEN log_odds >= max_log_odds - 1e-9 THEN number END)) AS number
            FROM ${name}_odds GROUP BY row_id""",
    }


def plan_nearest_box(cost: str) -> dict[str, str]:
    """`NearestBoxDecision` without class weights."""
    return _plan_lowest_cost(cost, "row_id")


def plan_weighted_nearest_box(cost: str, weights_overrule: bool) -> dict[str, str]:
    """`NearestBoxDecision`, given `support`, `log_weight`, `$temperature` and `$min_log_odds`."""
    first_match = "CAST(NULL AS INTEGER)" if weights_overrule else "CASE WHEN cost = 0 THEN number END"
    return {
        **_plan_lowest_cost(cost, "row_id, code"),
        "class_winners": """SELECT row_id, number, cost, log_weight, CASE WHEN cost = 0
            THEN LN(support / MAX(CASE WHEN cost = 0 THEN support END) OVER (PARTITION BY row_id))
            ELSE -cost / $temperature END AS unweighted FROM $nearest JOIN $boxes USING (number)""",
        "class_odds": f"""SELECT row_id, number, {first_match} AS first_match,
            {format_maximum("unweighted", "$min_log_odds")} + log_weight AS log_odds FROM $class_winners""",
        **_plan_highest_odds("winners", "class_odds"),
    }


def plan_kernel_vote(cost: str) -> dict[str, str]:
    """`KernelVoteDecision`, given `is_voter`, `log_weight`, `$temperature` and `$min_log_odds`."""
    vote = f"EXP({format_maximum('(min_cost - cost) / $temperature', '-50')})"
    is_tied = "cost - min_cost <= 1e-9 * $temperature"
    return {
        "costs": f"""SELECT row_id, number, code, is_voter, log_weight, distance, {cost} AS cost,
            MIN({cost}) OVER (PARTITION BY row_id, code) AS min_cost FROM $pairs""",
        "class_costs": f"""SELECT row_id, MIN(log_weight) AS log_weight,
            MIN(CASE WHEN distance = 0 THEN number END) AS first_match,
            MIN(CASE WHEN {is_tied} THEN number END) AS number,
            MIN(cost) - $temperature * LN(SUM(is_voter * {vote}) + MAX((1 - is_voter) * {vote})) AS cost
            FROM $costs GROUP BY row_id, code""",
        "margins": """SELECT *, (MIN(cost) OVER (PARTITION BY row_id) - cost) / $temperature AS margin
            FROM $class_costs""",
        "class_odds": f"""SELECT row_id, number, first_match,
            {format_maximum("margin", "$min_log_odds")} + log_weight AS log_odds FROM $margins""",
        **_plan_highest_odds("winners", "class_odds"),
    }


def plan_additive_vote(fallback: SqlPlan, scores: Floats, log_weights: Floats) -> SqlPlan:
    """The highest total of `scores` where boxes of several classes contain the query, and otherwise `fallback`."""
    steps = {
        "totals": """SELECT row_id, MIN(number) AS number, SUM(score) + MIN(log_weight) AS log_odds,
            CAST(NULL AS INTEGER) AS first_match, COUNT(*) OVER (PARTITION BY row_id) AS class_count
            FROM $pairs WHERE distance = 0 GROUP BY row_id, code HAVING SUM(score) > 0""",
        "contested": "SELECT * FROM $totals WHERE class_count > 1",
        **_plan_highest_odds("vote_winners", "contested"),
        "additive_winners": f"""SELECT row_id, COALESCE(votes.number, fallback.number) AS number
            FROM ${list(fallback.steps)[-1]} AS fallback LEFT JOIN $vote_winners AS votes USING (row_id)""",
    }
    return fallback.extend(SqlPlan(steps, {"score": scores, "log_weight": log_weights}))


def _plan_highest_score(fallback_order: str) -> dict[str, str]:
    """The first class of highest `score` in `$scores`; if all are 0, the first by `fallback_order`."""
    return {
        "ranked_scores": f"""SELECT row_id, number, ROW_NUMBER() OVER (PARTITION BY row_id
            ORDER BY score DESC, CASE WHEN score = 0 THEN {fallback_order} ELSE 0 END, code) AS score_rank
            FROM $scores""",
        "winners": "SELECT row_id, number FROM $ranked_scores WHERE score_rank = 1",
    }


def plan_nearest_box_vote() -> dict[str, str]:
    """`NearestBoxVoteDecision`, given `support`, `vote_weight`, `$voter_count` and `$rank_factor`."""
    by_distance = "OVER (PARTITION BY row_id ORDER BY distance, number)"
    return {
        "gaps": f"SELECT *, LAG(distance) {by_distance} AS previous FROM $pairs",
        "ties": f"""SELECT *, SUM(CASE WHEN {_format_is_tied("distance", "previous")} THEN 0 ELSE 1 END)
            {by_distance} AS tie_group FROM $gaps""",
        "neighbors": """SELECT *, MIN(distance) OVER (PARTITION BY row_id) AS min_distance,
            ROW_NUMBER() OVER (PARTITION BY row_id ORDER BY tie_group, number) AS neighbor_rank FROM $ties""",
        "scores": """SELECT row_id, code, MIN(number) AS number, MIN(neighbor_rank) AS first_rank,
            SUM(CASE WHEN distance = 0 THEN support ELSE min_distance / distance END
            * vote_weight * POWER($rank_factor, neighbor_rank - 1)) AS score
            FROM $neighbors WHERE neighbor_rank <= $voter_count GROUP BY row_id, code""",
        **_plan_highest_score("first_rank"),
    }


def plan_inverse_distance_vote() -> dict[str, str]:
    """`InverseDistanceVote`, given `distance_offset`, `vote_weight` and `$power`."""
    return {
        "class_distances": """SELECT row_id, code, MIN(number) AS number, MIN(vote_weight) AS vote_weight,
            MIN(distance) AS min_distance, MIN(distance + distance_offset) AS cost
            FROM $pairs GROUP BY row_id, code""",
        "scores": """SELECT *, POWER(MIN(cost) OVER (PARTITION BY row_id) / cost, $power) * vote_weight AS score
            FROM $class_distances""",
        **_plan_highest_score("min_distance"),
    }
