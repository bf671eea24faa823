import io
import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from PIL import Image
from support import command


@pytest.fixture
def lif(lif_command):
    return lif_command


def test_help_imports_nothing_heavy():
    code = "import sys, lif.cli; print(*{'numpy', 'cv2', 'faiss', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_evaluate_says_what_it_found_and_keeps_names_as_text(lif, toys, tmp_path, capsys):
    (toys / "duck").rename(toys / "=1+1")
    (toys / "teapot").rename(toys / "$x^{ <img src=x> $")
    shutil.copytree(toys / "cactus/cactus1", toys / "lonely/one")
    Image.new("RGB", (64, 64)).save(toys / "cactus/cactus1/blank.png")
    (tmp_path / "own.py").write_text("def where(image, regions): return regions.xy")
    assert not lif("evaluate", toys, "--features", "sift,sift+cmi,own:where", "--out", "out")
    said = capsys.readouterr().err
    for fact in (
        "40 images in 4 classes",
        "Conflicts of labels",
        "left out: lonely",
        "blank.png",
    ):
        assert fact in said
    summary = pd.read_csv("out/summary.csv")
    assert summary.features.tolist() == ["sift", "sift+cmi", "own:where"]
    assert ((summary.ci_low < summary.f_measure) & (summary.f_measure <= summary.ci_high)).all()
    assert summary.f_measure[0] > 0.7
    assert set(pd.read_csv("out/predictions.csv")["class"]) == {
        "'=1+1",
        "$x^{ <img src=x> $",
        "cactus",
    }
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert page.count("<img") == page.count('src="data:image/') >= 3
    settings = json.loads((tmp_path / "out/settings.json").read_text())
    assert (settings["seed"], settings["labelled"]) == (0, [3])
    assert "faiss" in settings["versions"]


def test_features_that_miss_a_whole_class_are_left_out(lif, toys, capsys):
    (toys / "ramp").mkdir()
    for side in range(100, 104):
        Image.linear_gradient("L").resize((side, side)).save(toys / f"ramp/{side}.png")
    assert not lif("evaluate", toys, "--features", "sift,texture", "--out", "out")
    assert "Left out sift" in capsys.readouterr().err
    assert pd.read_csv("out/summary.csv").features.tolist() == ["texture"]
    assert "class 'ramp' is empty" in lif("evaluate", toys, "--features", "sift", "--out", "out")


def test_a_fixed_test_folder(lif, toys, tmp_path):
    for label in ("duck", "cactus"):
        shutil.move(toys / label / f"{label}4", tmp_path / "test" / label)
    assert not lif(
        "evaluate",
        toys,
        "--test",
        "test",
        "--features",
        "sift",
        "--labelled",
        "1,3",
        "--out",
        "out",
    )
    predictions = pd.read_csv("out/predictions.csv")
    assert predictions.path.str.startswith("test/").all()
    assert predictions.groupby("labelled").size().to_dict() == {1: 60, 3: 60}
    assert pd.read_csv("out/per_class.csv")["class"].tolist() == ["cactus", "duck"] * 2


def test_exported_features_score_the_same(lif, toys):
    assert not lif("export", toys, "--features", "gm", "--out", "stored")
    assert not lif("export", toys, "--features", "gm", "--out", "stored", "--oxford")
    assert not lif("evaluate", toys, "--features", "gm,stored/gm.npz,stored/gm", "--out", "out")
    assert pd.read_csv("out/summary.csv").f_measure.value_counts().tolist() == [3]


def test_classify_prints_only_csv(toys, tmp_path):
    shutil.move(toys / "cactus/cactus4", tmp_path / "new")
    Image.new("RGB", (64, 64)).save(tmp_path / "blank.png")
    done = command("classify", toys, "new", "blank.png", cwd=tmp_path)
    table = pd.read_csv(io.StringIO(done.stdout), keep_default_na=False)
    assert table["class"].tolist() == ["cactus"] * 3 + [""]
    assert table.path.iloc[-1] == "blank.png"
    assert (table.margin[:3].astype(float) > 0).all()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("evaluate nowhere --out o", "nowhere: no such folder"),
        ("evaluate toys/duck/duck1 --out o", "found no images"),
        ("evaluate toys --out toys/o", "is inside"),
        ("evaluate toys --out o --features sfit", "unknown features 'sfit'"),
        ("evaluate toys --out o --features sift+x*gm", "the weight 'x'"),
        ("evaluate toys --out o --features no_module:f", "cannot load"),
        ("evaluate toys --out o --features no.npz", "no.npz"),
        ("evaluate toys --out o --labelled 4", "cactus has 4"),
        ("evaluate toys --out o --labelled few", "--labelled"),
        ("evaluate toys --out o --trials 0", "trials"),
        ("evaluate toys --out o --detector harris", "unknown detector"),
        ("evaluate toys --out o --classifier svm", "classifier"),
        ("classify toys missing.jpg", "missing.jpg"),
        ("download mnist", "unknown dataset"),
        ("reproduce 99", "no notebook"),
        ("reproduce 05 --out o", "lif download eth80"),
        ("reproduce --demo --publish", "full datasets"),
    ],
)
def test_a_user_s_error_is_one_message(lif, toys, arguments, message):
    assert message in lif(*arguments.split())


def test_notebooks_are_copied_and_never_overwritten(lif, tmp_path):
    assert not lif("notebooks")
    assert (tmp_path / "notebooks/05_figure2.ipynb").is_file()
    assert "exists already" in lif("notebooks")
    assert "overwrite" in lif("reproduce", "notebooks/03_nbnn.ipynb", "--demo", "--out", ".")


def test_clearing_the_cache_touches_nothing_else(lif, toys, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LIF_CACHE", str(tmp_path))
    assert not lif("export", toys, "--out", "stored")
    others = {path for path in tmp_path.rglob("*") if "lif-cache" not in path.parts}
    assert not lif("cache")
    assert not lif("cache", "--clear")
    *_, before, after = (line.split()[-2] for line in capsys.readouterr().out.splitlines()[1:])
    assert float(before) > 1 > float(after) == 0
    assert set(tmp_path.rglob("*")) == others
