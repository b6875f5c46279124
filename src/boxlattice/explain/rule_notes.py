"""The note under a classifier's rules, which states how they decide."""

from collections.abc import Iterator, Sequence

from boxlattice.decisions import Decision
from boxlattice.tabular import Column, format_value

_PROTOTYPE_NOTE = (
    "These boxes are prototypes: they stand for their training rows without covering them, so many rows lie "
    "outside every rule."
)


def format_note(decision: Decision, columns: Sequence[Column]) -> str:
    """The decision rule in words, with the treatment of missing values and unseen categories."""
    sentences = [_PROTOTYPE_NOTE] if decision.granules.are_prototypes else []
    sentences += [*decision.describe(), *_describe_missing(columns), *_describe_unseen(columns)]
    return " ".join([*sentences, *_describe_time_zones(columns)])


def format_rule_list_note(decision: Decision) -> str:
    """The same for a rule list, which treats every column alike."""
    sentences = [*decision.describe(), "A missing value meets only the conditions that say so."]
    if any(column.categories for column in decision.columns):
        sentences.append("An unseen category counts as a missing value.")
    return " ".join([*sentences, *_describe_time_zones(decision.columns)])


def _describe_time_zones(columns: Sequence[Column]) -> Iterator[str]:
    if any(column.kind == "date" and column.has_time_zone is not False for column in columns):
        yield "Times that had a zone are shown in UTC."


def _describe_missing(columns: Sequence[Column]) -> Iterator[str]:
    nullable = [column for column in columns if column.fill_value is not None]
    if not nullable:
        yield "A missing value meets any condition."
    elif len(nullable) == len(columns):
        yield "A missing value meets only the conditions that say so."
    else:
        yield (
            f"A missing value in {_join_names(nullable)} meets only the conditions that say so; "
            "in another column it meets any condition."
        )


def _describe_unseen(columns: Sequence[Column]) -> Iterator[str]:
    categorical = [column for column in columns if column.categories]
    if with_indicator := [column for column in categorical if column.has_missing_axis]:
        yield (
            f"An unseen category counts as a missing value, except in {_join_names(with_indicator)}, "
            "where it meets any condition but 'is missing'."
        )
    elif any(column.fill_value is not None for column in categorical):
        yield "An unseen category counts as a missing value."
    elif categorical:
        yield "An unseen category meets any condition."


def _join_names(columns: Sequence[Column]) -> str:
    *names, last_name = (format_value(column.name) for column in columns)
    return f"{', '.join(names)} or {last_name}" if names else last_name
