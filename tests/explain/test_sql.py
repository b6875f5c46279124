"""`to_sql` against `predict`, on in-memory SQLite and DuckDB databases."""

import sqlite3
from contextlib import closing

import attrs
import duckdb
import numpy as np
import pandas as pd
import pytest

from boxlattice import HyperboxArray, HyperboxClassifier, HyperboxForest, presets
from boxlattice.decisions import AdditiveVote, CentroidPenalized, FirstMatch, NearestBox, NearestBoxVote
from boxlattice.decisions.fuzzy_activation import MaxChoice, MaxMembership
from boxlattice.decisions.inverse_distance import InverseDistanceVote
from boxlattice.explain.sql.syntax import format_float
from boxlattice.granules import Granules
from boxlattice.strategies import DEFAULT_STRATEGY, Boost

DIALECTS = ("sqlite", "duckdb")
TABLE_NAME = 'my "table"; --'
LABELS = np.array(["it's", 'a"; DROP TABLE t; --', "/* $pairs {0} \\"])
CATEGORIES = ["o'clock", "a;b", "-- c", "01", "1"]
NUMBER, CATEGORY = 'size "cm"; --', "it's /* $x {1}"


def make_table(generator, row_count, is_query=False):
    """Queries also have unseen categories, values outside the training range, and NULLs in every column."""
    margin = 2 * is_query
    table = pd.DataFrame(
        {
            NUMBER: generator.integers(-margin, 12 + margin, row_count) / 10,
            "distance": generator.normal(size=row_count),
            CATEGORY: generator.choice(CATEGORIES + ["unseen", ""] * is_query, row_count),
            "select": pd.array(generator.random(row_count) < 0.5, "boolean"),
            "grade": pd.Categorical(generator.choice(list("cab"), row_count), list("cab"), ordered=True),
            "day": pd.Timestamp("1969-12-25")
            + pd.to_timedelta(generator.integers(0, 20, row_count) * 86_400_123_457, "us"),
        }
    )
    for name in table.columns if is_query else [NUMBER, CATEGORY, "day"]:
        table[name] = table[name].mask(generator.random(row_count) < 0.15)
    return table


def make_problem(seed, row_count=90):
    generator = np.random.default_rng(seed)
    table = make_table(generator, row_count)
    codes = (table[NUMBER] > 0.5).to_numpy(int) + table[CATEGORY].isin(CATEGORIES[:2]).to_numpy()
    codes[(table["day"] > "1970-01-09").to_numpy() | table[[NUMBER, CATEGORY][seed % 2]].isna()] = 2
    codes = np.where(generator.random(row_count) < 0.1, generator.integers(0, 3, row_count), codes)
    queries = pd.concat([table[:40], make_table(generator, 80, is_query=True)], ignore_index=True)
    return table, LABELS[codes], queries


def run_query(query, table, dialect, table_name=TABLE_NAME):
    if dialect == "sqlite":
        with closing(sqlite3.connect(":memory:")) as connection:
            table.to_sql(table_name, connection, index=False)
            return connection.execute(query).fetchall()
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as connection:
        connection.register("frame", table)
        connection.execute('CREATE TABLE "{}" AS FROM frame'.format(table_name.replace('"', '""')))
        return connection.execute(query).fetchall()


def assert_sql_equals_predict(model, queries, dialects=DIALECTS):
    expected = [(label,) for label in model.predict(queries).tolist()]
    for dialect in dialects:
        assert run_query(model.to_sql(TABLE_NAME, dialect), queries, dialect) == expected, dialect


def append_else_rule(granules, samples):
    rules, ndim = DEFAULT_STRATEGY(granules, samples), samples.boxes.ndim
    rules = rules[rules.ranking()[:6]]
    lower = np.vstack([rules.boxes.lower, np.full(ndim, -np.inf)])
    upper = np.vstack([rules.boxes.upper, np.full(ndim, np.inf)])
    return Granules(HyperboxArray(lower, upper), [*rules.labels, LABELS[0]])


MODELS = {
    "default": HyperboxClassifier,
    "compact": presets.compact,
    "nphbgrc": presets.nphbgrc,
    "flr": lambda: presets.flr(0.7),
    "centroid": lambda: HyperboxClassifier(decision=CentroidPenalized()),
    "neighbors": lambda: HyperboxClassifier(decision=NearestBoxVote()),
    "inverse_distance": lambda: HyperboxClassifier(decision=InverseDistanceVote()),
    "additive": lambda: HyperboxClassifier(Boost(max_rounds=15), decision=AdditiveVote()),
    "rule_list": presets.make_rule_list,
    "first_match": lambda: HyperboxClassifier(decision=FirstMatch()),
    "membership": lambda: HyperboxClassifier(decision=MaxMembership()),
    "choice": lambda: HyperboxClassifier(decision=MaxChoice()),
    "else_rule": lambda: HyperboxClassifier(append_else_rule, decision=FirstMatch()),
}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", MODELS)
def test_sql_equals_predict_on_mixed_tables(name, seed):
    table, labels, queries = make_problem(seed)
    model = MODELS[name]().set_params(class_weight={LABELS[0]: 3, LABELS[1]: 0.5} if seed else None)
    assert_sql_equals_predict(model.fit(table, labels), queries)


def test_refined_prototypes_translate_to_sql():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=list("abc"))
    model = presets.refined().fit(table[:60], table[:60].sum(axis=1) > 0)
    assert model.granules_.are_prototypes
    assert_sql_equals_predict(model, table)


def test_other_dialects_are_transpiled():
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=20)})
    query = presets.make_rule_list().fit(table, ["a"] * 10 + ["b"] * 10).to_sql("t", "postgres")
    assert """DATE_PART('epoch', source."day")""" in query


def test_sql_applies_overruling_class_weights():
    table, labels, queries = make_problem(2)
    model = HyperboxClassifier(decision=NearestBox(), class_weight={LABELS[0]: 50}).fit(table, labels)
    before = model.predict(queries)
    model.decision_ = attrs.evolve(model.decision_, class_weights_overrule=True)
    assert (model.predict(queries) != before).any()
    assert_sql_equals_predict(model, queries)


@pytest.mark.parametrize("decision", [None, NearestBox(), NearestBoxVote(2)])
def test_sql_breaks_ties_on_a_grid_with_many_boxes(decision):
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.integers(0, 9, (500, 3)) / 5, columns=list("abc"))
    model = HyperboxClassifier(decision=decision).fit(table, generator.integers(0, 3, 500))
    assert len(model.granules_) > 128
    queries = pd.DataFrame(generator.integers(-1, 19, (60, 3)) / 10, columns=list("abc"))
    assert_sql_equals_predict(model, queries)


def test_float_literals_are_exact():
    generator = np.random.default_rng(0)
    values = generator.integers(1, 0x7FF0 << 48, 1500).view(float).tolist()
    values += [*generator.normal(size=1500).round(6).tolist(), 5e-324, np.finfo(float).max, 0.0]
    query = "VALUES " + ", ".join(f"({format_float(value)})" for value in values)
    for dialect in DIALECTS:
        assert run_query(query, pd.DataFrame({"a": [1]}), dialect) == [(value,) for value in values]


def test_sql_compares_dates_with_time_zones():
    dates = pd.DataFrame({"at": pd.date_range("2020-01-01", periods=8, freq="20min", tz="Asia/Kolkata")})
    assert_sql_equals_predict(presets.nphbgrc().fit(dates, [True, False] * 4), dates)


def test_sql_runs_at_the_axis_limit():
    table = pd.DataFrame(np.random.default_rng(0).random((8, 600))).add_prefix("c")
    model = HyperboxClassifier().fit(table[:6].mask(np.eye(6, 600, dtype=bool)), [0, 1] * 3)
    assert_sql_equals_predict(model, table, ["sqlite"])


@pytest.mark.parametrize("table_name", ["inputs", "Boxes"])
def test_sql_selects_key_columns_from_a_table_named_like_a_step(table_name):
    table = pd.DataFrame({"row_id": [7, 3], "x": [9.0, 0.0]})
    query = HyperboxClassifier().fit(table[["x"]], ["b", "a"]).to_sql(table_name, key_columns=["row_id"])
    assert run_query(query, table, "sqlite", table_name) == [(7, "b"), (3, "a")]


def test_sqlite_keeps_the_table_order_despite_a_covering_index():
    model = HyperboxClassifier().fit([[0], [9]], ["a", "b"])
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(
            "CREATE TABLE t (x0, note TEXT); INSERT INTO t VALUES (9, ''), (0, '');"
            "CREATE INDEX i ON t (x0); CREATE VIEW v AS SELECT * FROM t"
        )
        assert connection.execute(model.to_sql("t")).fetchall() == [("b",), ("a",)]
        assert connection.execute(model.to_sql(("main", "v"))).fetchall().count(("a",)) == 1


@pytest.mark.parametrize(
    ("table", "message"), [({"x0": ["9", "nine"]}, "not a number: nine"), ({"other": [1]}, "no such column")]
)
def test_sqlite_rejects_invalid_tables(table, message):
    query = HyperboxClassifier().fit([[0], [9]], ["a", "b"]).to_sql(TABLE_NAME)
    with pytest.raises(sqlite3.OperationalError, match=message):
        run_query(query, pd.DataFrame(table), "sqlite")


@pytest.mark.parametrize(
    ("model", "column_count", "message"),
    [
        (HyperboxClassifier(decision=lambda distances, granules: 1 / (1 + distances)), 1, "decision rule"),
        (HyperboxClassifier(distance=lambda q, granules, w: q.pairwise(granules.boxes)), 1, "the distance"),
        (HyperboxClassifier(), 601, "601 axes"),
    ],
)
def test_to_sql_rejects_inexpressible_models(model, column_count, message):
    model.fit(np.arange(2)[:, None].repeat(column_count, 1), ["a", "b"])
    with pytest.raises(ValueError, match=message):
        model.to_sql("t")


def test_to_sql_rejects_forests_and_invalid_arguments():
    with pytest.raises(ValueError, match="cannot express a HyperboxForest"):
        HyperboxForest().to_sql("t")
    model = HyperboxClassifier().fit([[0], [9]], ["a", "b"])
    with pytest.raises(ValueError, match="dialect"):
        model.to_sql("t", "sqlight")
    with pytest.raises(ValueError, match="table_name"):
        model.to_sql("")
