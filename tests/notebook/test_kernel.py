"""Cells are run in a real kernel, as Jupyter runs them."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support import ROOT

RUN = 'mcframe.run("book-3x3", episodes=20, length=30, tail=0, interpret=True, trace=2)'
CELLS = {
    "import": "import mcframe",
    "last line": 'mcframe.load_world("book-3x3").plot()',
    "earlier line": 'figure = mcframe.load_world("book-3x3").plot()\nprint(type(figure).__name__)',
    "later cell": "figure",
    "edited": 'figure = mcframe.load_world("book-3x3").plot()\nfigure.suptitle("Mine")\nfigure',
    "result": f"result = {RUN}\nresult",
    "trace": "result.trace",
    "round": "result.trace[1]",
    "whole": "result.trace[:1].show(whole=True)",
    "grade": "result.exact",
    "history": "result.history, result.history[0], result.trace, result.trace[0].paths",
    "solution": 'solution = mcframe.solve("book-3x3", trace=True)\nsolution',
    "rounds": "solution.trace",
    "second round": "solution.trace[1]",
    "no trace": 'mcframe.solve("book-3x3").trace',
    "evaluation": 'mcframe.evaluate("book-3x3", "uniform")',
    "marks": "import numpy, pathlib\nnumpy.save('<b>&.npy', solution.q)\n"
    "mcframe.grade('book-3x3', [pathlib.Path('<b>&.npy')])",
    "world": "%%world maze\ntile G reward 1 terminal\nmap\n  S . G\nend",
    "bound": "print(repr(maze))",
    "mistake": "%%world maze\ngamma 0.9\nslep 0.1\nmap\n  S .\nend",
    "bad name": "%%world my maze\nmap\n  S .\nend",
    "bad figure": 'mcframe.figure("5.9")',
    "extension": "del get_ipython().magics_manager.magics['cell']['world']\n%load_ext mcframe",
    "nameless": "%%world\nmap\n  S .\nend",
    "with pyplot": "import matplotlib.pyplot as plt\nplt.close(plt.figure())\nmaze.plot()",
}


def executed(notebook, folder, **how):
    """In this very Python, whatever kernels the user has installed."""
    (kernel := folder / "kernels" / "ours").mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": argv, "display_name": "ours"}))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
            patch.setenv(name, str(folder))
        return NotebookClient(notebook, kernel_name="ours", timeout=600, **how).execute().cells


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS.values())])
    cells = executed(notebook, tmp_path_factory.mktemp("cells"), allow_errors=True)
    return {name: cell.outputs for name, cell in zip(CELLS, cells, strict=True)}


def parts(outputs, kind):
    return [output.data[kind] for output in outputs if kind in output.get("data", {})]


def text(outputs):
    return " ".join(" ".join(parts(outputs, "text/plain")).split())


def test_a_picture_is_shown_once(shown):
    for name in ("last line", "later cell", "edited", "with pyplot"):
        assert len(shown[name]) == len(parts(shown[name], "image/png")) == 1, name
    picture, printed = shown["earlier line"]
    assert (picture.data, printed.text) == (shown["last line"][0].data, "Figure\n")
    assert shown["edited"][0].data["image/png"] != picture.data["image/png"]


def test_things_are_shown_as_the_terminal_shows_them(shown, cli):
    run = cli("run book-3x3 --episodes 20 --length 30 --tail 0 --interpret --traced 2").words
    solve = cli("solve book-3x3 --trace").words
    assert text(shown["trace"]) in run
    assert text(shown["result"][:1]).endswith(run.partition("Actions:")[2])
    assert text(shown["solution"][:1]) == solve
    assert text(shown["rounds"]) in solve
    assert text(shown["evaluation"][:1]) == cli("evaluate book-3x3 uniform").words
    for name in ("result", "solution", "evaluation", "world", "nameless"):
        assert len(shown[name]) == 2
        assert parts(shown[name][1:], "image/png")


def test_a_part_is_shown_alone(shown):
    assert "Episode 1" in text(shown["trace"])
    for name, word in {"round": "Episode", "second round": "Iteration"}.items():
        assert f"{word} 2" in text(shown[name])
        assert f"{word} 1" not in text(shown[name])
    assert "…" in text(shown["trace"])
    assert "…" not in text(shown["whole"])
    assert "of 30 steps" in text(shown["whole"])
    assert "Optimal values" in text(shown["grade"])
    assert "trace=True" in text(shown["no trace"])
    assert 0 < len(text(shown["history"])) < 300


def test_a_users_text_stays_text(shown):
    [page] = parts(shown["marks"], "text/html")
    assert "&lt;b&gt;&amp;.npy" in page
    assert "<b>" not in page


def test_a_world_cell_binds_its_name(shown):
    assert shown["bound"][0].text == "<World 'maze': 3 states>\n"


def test_a_mistake_is_an_error_without_a_traceback(shown):
    [error] = shown["mistake"]
    assert error.output_type == "error"
    assert "\n".join(error.traceback) == f"InputError: {error.evalue}"
    assert ":3:1" in error.traceback[0]
    assert error.traceback[1].index("slep") == error.traceback[2].index("^")
    for name, found in {"bad name": "'my maze'", "bad figure": "'5.9'"}.items():
        [line] = shown[name][0].traceback
        assert found in line


def test_the_chapters_notebook_runs_and_grades_the_readers_code():
    notebook = nbformat.read(ROOT / "docs" / "chapter5.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    late, added = "        discount *= GAMMA\n", "        g += discount * reward\n"
    mended = code[-2].source.replace(late + added, added + late)
    notebook.cells.append(nbformat.v4.new_code_cell(f"{mended}\n{code[-1].source}"))
    *_, mistaken, right = cells = executed(notebook, Path.cwd())
    assert "first reward" in text(mistaken.outputs)
    assert "Your table: right" in text(right.outputs)
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert {output.output_type for output in outputs} == {"display_data"}
    assert len(parts(outputs, "image/png")) == 9
    assert "Seeds optimal" in text(outputs)
    assert "200 of 200" in text(outputs)
