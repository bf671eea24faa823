"""The notebooks' cells and parameters. They run in this process, on a part of the demo set."""

import ast
import io
import re
import warnings
from itertools import pairwise
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from IPython.display import Markdown
from matplotlib.figure import Figure
from PIL import Image

import lif
from lif import notebook
from lif._publishing import reproduce

NOTEBOOKS = reproduce.find([])


class Kernel:
    """Runs one notebook's code cells in a fresh namespace, and keeps what they show."""

    def __init__(self, name, shown):
        (self.path,) = reproduce.find([str(name)])
        cells = nbformat.read(self.path, 4).cells
        self.cells = [cell.source for cell in cells if cell.cell_type == "code"]
        self.shown, self.variables = shown, {"display": shown.append, "__name__": "__main__"}

    def execute(self, source):
        body = ast.parse(source).body
        last = body.pop().value if isinstance(body[-1], ast.Expr) else ast.Constant(None)
        exec(compile(ast.Module(body, []), self.path.name, "exec"), self.variables)
        self.shown.append(eval(ast.unparse(last), self.variables))

    def cell(self, text):
        (found,) = (cell for cell in self.cells if text in cell)
        return found

    def run(self, until=None, **parameters):
        self.execute(self.cells[0])
        self.variables.update({n: v for n, v in parameters.items() if n in self.variables})
        for source in self.cells[1:]:
            if until and until in source:
                break
            self.execute(source)
        return self

    @property
    def prose(self):
        return "\n".join(item.data for item in self.shown if isinstance(item, Markdown))


@pytest.fixture(scope="session")
def part(demo):
    """3 classes x 10 objects x 2 views."""
    return demo[np.isin(demo.labels, demo.classes[:3]) & (np.arange(len(demo)) % 3 == 0)]


@pytest.fixture
def kernel(part, tmp_path, monkeypatch):
    load, shown = lif.datasets.load, []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lif.datasets, "load", lambda name: part if name == "demo" else load(name))
    monkeypatch.setattr(notebook, "display", shown.append)
    return lambda name: Kernel(name, shown)


@pytest.fixture
def unsaved(monkeypatch):
    """Figures are drawn, but not rendered to files."""
    monkeypatch.setattr(notebook.Run, "figure", lambda self, figure, *_, **__: figure)


def drawn(figure):
    """Return the coordinates of every point, line and bar, and every number that is printed."""
    values = []
    for axes in figure.axes:
        values += [np.ravel(line.get_xydata()) for line in axes.lines]
        values += [np.ravel(points.get_offsets()) for points in axes.collections]
        values += [[bar.get_width(), bar.get_height()] for c in axes.containers for bar in c
                   if hasattr(bar, "get_width")]  # fmt: skip
        values += [re.findall(r"-?\d*\.\d+", text.get_text()) for text in axes.texts]
    return np.concatenate([np.asarray(value, float) for value in values])


def assert_is_a_picture(png):
    grey = np.asarray(Image.open(io.BytesIO(png)).convert("L"))
    height, width = grey.shape
    middle = grey[height // 5 : -height // 5, width // 5 : -width // 5]
    assert min(height, width) > 100
    assert (
        middle != np.median(middle)
    ).mean() > 0.003  # axes with nothing in them have no ink here


# The figure that shows each saved summary's F-measures.
SCORES = {
    "table1": "table1_averages",
    "figure2": "figure2",
    "figure3": "figure3",
    "beyond": "beyond",
}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_runs_alone_and_draws_its_results(path, kernel, tmp_path, monkeypatch):
    figures, save = {}, notebook.Run.figure

    def kept(run, figure, name, **options):
        figures[name] = figure
        return save(run, figure, name, **options)

    monkeypatch.setattr(notebook.Run, "figure", kept)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("default")
        done = kernel(path).run(dataset="demo", trials=2, labelled="1,2", held_out=1, learned="")
    assert not [str(w.message) for w in warned if w.category is not ResourceWarning]
    assert not re.search(r"\bnan\b|ties with", done.prose)

    out = tmp_path / "runs/demo"
    written = {p.relative_to(out).as_posix() for p in out.glob("*/*")}
    assert {n for n in written if n.startswith(("figures", "results"))} <= {*reproduce.saved(path)}
    shown = [item for item in done.shown if isinstance(item, Figure)]
    assert shown and all(figure in shown for figure in figures.values())
    for figure in shown:
        if figure not in figures.values():
            assert_is_a_picture(figure._repr_png_())
    for name in figures:
        (png,) = out.glob(f"*/{name}.png")
        assert_is_a_picture(png.read_bytes())
        assert png.with_suffix(".pdf").read_bytes().startswith(b"%PDF")

    for summary in out.glob("results/*_summary.csv"):
        table = pd.read_csv(summary)
        assert set(table.dataset) == {"demo"}
        assert table.f_measure.max() > 0.6
        if name := SCORES.get(summary.name.removesuffix("_summary.csv")):
            gaps = np.abs(table.f_measure.to_numpy()[:, None] - drawn(figures[name]))
            assert np.nanmin(gaps, axis=1).max() < 1e-5


@pytest.mark.parametrize(
    "name, size", [("04", {"held_out": 2}), ("05", {"labelled": 2}), ("06", {"labelled": 2})]
)
def test_an_experiment_follows_its_edited_parameters(name, size, kernel, unsaved, toys, tmp_path):
    session = kernel(name).run(
        "lif.extract", dataset="demo", features="sift", trials=1, labelled=1, held_out=1
    )
    session.variables.update(size, dataset=str(toys), features="gm,sf", detector="grid", trials=3)
    session.execute(session.cell("lif.extract"))

    data = lif.datasets.folder(toys)
    protocol = {"04": "by_view", "05": "by_object", "06": "by_image"}[name]
    splits = getattr(lif.protocols, protocol)(data, *size.values(), 3, 0)
    expected = lif.evaluate(lif.extract(data, "gm,sf", "grid"), data, splits)
    pd.testing.assert_frame_equal(session.variables["result"].predictions, expected.predictions)
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["toys"]


@pytest.mark.parametrize("features", ["sift+surf", "orb", "hog"])
def test_notebook_3_takes_any_features_and_unequal_classes(features, kernel, unsaved, toys):
    """It asserts that its own sums are NBNN's and the shared search's."""
    for folder in (toys / "duck").iterdir():
        next(folder.iterdir()).unlink()
    done = kernel("03").run(dataset=str(toys), features=features, labelled=1)
    assert done.variables["table"].shape == (3, 3)
    assert len(done.variables["result"].summary) == 1


def test_the_usual_detector_leaves_dense_features_their_grid(kernel, toys):
    run = notebook.Run(dataset=str(toys), detector="hessian-laplace")
    found = lif.extract(run.data[:1], "texture", run.detector)["texture"]
    np.testing.assert_array_equal(found[0], lif.describe(run.data.image(0), "texture"))


def test_notebook_9_drops_a_renamed_descriptor_and_names_each_size(kernel, toys):
    session = kernel("09").run("lif.extract(data", dataset=str(toys), features="gm", labelled="1,3")
    session.execute(session.cell("def thumbnail").replace("thumbnail", "tiny"))
    session.execute(session.cell("lif.extract(data"))
    session.execute(session.cell("lif.compare"))

    result = session.variables["result"]
    assert list(result.summary.features.unique()) == ["gm", "centre_colour", "tiny"]
    scores = result.summary.set_index(["labelled", "features"]).f_measure
    said = re.findall(r"With (\d) labelled per class, tiny .* GM \(([-+.\d]+),", session.prose)
    assert {int(size): float(gap) for size, gap in said} == pytest.approx(
        {size: scores[size, "tiny"] - scores[size, "gm"] for size in (1, 3)}, abs=6e-4
    )


def test_a_link_is_relative_and_its_name_stays_text(kernel, tmp_path):
    assert (
        notebook.link(tmp_path / "a [b]/c.html") == "[a &#91;b&#93;&#47;c.html](a%20%5Bb%5D/c.html)"
    )


def test_a_notebook_keeps_a_file_that_the_user_has_changed(kernel, tmp_path):
    run, table = notebook.Run(dataset="demo"), pd.DataFrame({"a": [1]})
    for _ in range(2):
        run.table(table, "scores")
    (path := tmp_path / "runs/demo/results/scores.csv").write_text("mine")
    with pytest.raises(lif.LifError, match=r"scores\.csv"):
        run.table(table, "scores")
    assert path.read_text() == "mine"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_parameter_is_checked(path):
    assert {"dataset", "out"} <= set(reproduce.defaults(path)) <= set(notebook.PARSERS)


def test_each_notebook_links_the_next():
    for path, following in pairwise(NOTEBOOKS):
        assert f"]({following.name})" in nbformat.read(path, 4).cells[-1].source


@pytest.mark.parametrize("value", ["1,5", "[1, 5]", [1, 5]])
def test_lists_come_in_any_form(value, kernel):
    run = notebook.Run(dataset="demo", labelled=value, photographs="false")
    assert (run.labelled, run.photographs) == ([1, 5], False)


def test_datasets_may_be_several_and_a_folder_may_have_a_comma(kernel, toys):
    assert [len(data) for data in notebook.Run(dataset=f"demo,{toys}").datasets] == [60, 36]
    assert len(notebook.Run(dataset=str(toys.rename(toys.with_name("a,b")))).data) == 36


@pytest.mark.parametrize(
    "name, value",
    [
        ("labelled", "1,x"),
        ("labelled", ""),
        ("trials", 0),
        ("trials", 2.5),
        ("features", "sfit"),
        ("features", ""),
        ("detector", "hesian"),
        ("dataset", 7),
        ("dataset", ""),
        ("photographs", "no"),
    ],
)
def test_an_invalid_parameter_is_named(name, value, kernel):
    with pytest.raises(lif.LifError, match=name):
        notebook.Run({"dataset": "demo", name: value})


@pytest.mark.parametrize(
    "winner, words", [("a", "beats"), ("b", "loses to"), ("tie", "is not distinguished from")]
)
def test_a_verdict_is_the_corrected_one_whatever_the_interval(winner, words):
    row = SimpleNamespace(a="a", b="b", difference=0.1, ci_low=0.01, ci_high=0.2, verdict=winner)
    assert notebook.verdict(row) == f"a **{words}** b (+0.100, 95 % interval +0.010 to +0.200)"


@pytest.mark.parametrize(
    "ours, half_width, expected",
    [(0.5, 0.02, "above"), (0.2, 0.02, "below"), (0.31, 0.005, "near"), (0.25, 0.06, "near")],
)
def test_the_verdict_on_the_paper_s_value_has_two_sides(ours, half_width, expected):
    bounds = {"ci_low": ours - half_width, "ci_high": ours + half_width}
    assert lif.paper.standing(SimpleNamespace(f_measure=ours, paper=0.3, **bounds)) == expected


def test_a_class_named_like_a_descriptor_is_not_respelt():
    assert (notebook.literal("gm"), notebook.method("gm")) == ("gm", "GM")
