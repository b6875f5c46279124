"""Run the notebooks, and test that each exercise's check accepts its solution and rejects wrong answers.

An exercise is two cells, tagged `answer` and `check`. The first lists `wrong_answers` in its metadata.
`notebooks/solutions/<stem>.md` contains one Python code block per exercise, in order.
"""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
parametrize_notebooks = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def find_tagged_cells(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def list_outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def read_solutions(path):
    text = (path.parent / "solutions" / f"{path.stem}.md").read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def iter_answer_cells(notebook, solutions):
    """Yield (check cell, cells to insert) for each wrong answer and the solution, tagged by expected outcome."""
    parts = (find_tagged_cells(notebook, tag) for tag in ("answer", "check"))
    for answer, check, solution_source in zip(*parts, solutions, strict=True):
        assert answer.metadata.wrong_answers
        for source in [*answer.metadata.wrong_answers, solution_source]:
            tags = ["right"] if source is solution_source else ["wrong", "raises-exception"]
            yield check, [new_code_cell(source), new_code_cell(check.source, metadata={"tags": tags})]


def test_eight_notebooks_exist():
    assert [path.name[0] for path in NOTEBOOKS] == list("12345678")


@parametrize_notebooks
def test_notebook_runs_and_checks_accept_only_correct_answers(path, tmp_path, monkeypatch):
    monkeypatch.delenv("BOXLATTICE_DATA", raising=False)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, 4)
    for check, cells in reversed(list(iter_answer_cells(notebook, read_solutions(path)))):
        index = notebook.cells.index(check) + 1
        notebook.cells[index:index] = cells
    NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)

    assert len(find_tagged_cells(notebook, "right")) >= 3
    for cell in find_tagged_cells(notebook, "right"):
        assert "".join(output.text for output in cell.outputs) == "Right.\n", cell.source
    for cell in find_tagged_cells(notebook, "wrong"):
        assert [output.get("ename") for output in cell.outputs] == ["AssertionError"], cell.source
        assert cell.outputs[0].evalue, cell.source
    assert not [output.text for output in list_outputs(notebook) if "Warning" in output.get("text", "")]


@parametrize_notebooks
def test_stored_notebook_is_small_and_has_plots_but_no_errors_or_paths(path):
    notebook = nbformat.read(path, 4)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert sum("image/png" in output.get("data", ()) for output in list_outputs(notebook)) >= 2
    assert not [
        out for out in list_outputs(notebook) if out.output_type == "error" or out.get("name") == "stderr"
    ]
    texts = [output.get("text") or output.data["text/plain"] for output in list_outputs(notebook)]
    assert not [text for text in texts if re.search(r"(?<!\w)/\w+/\w|[A-Z]:\\", text)]
    assert path.stat().st_size < 400_000
    assert "widgets" not in notebook.metadata
    assert not [cell for cell in notebook.cells if "execution" in cell.metadata]


@parametrize_notebooks
def test_notebook_has_one_title_and_aims(path):
    cells = nbformat.read(path, 4).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert len(re.findall(r"^# ", text, re.MULTILINE)) == 1
    assert re.search(r"^## Aims", text, re.MULTILINE)
