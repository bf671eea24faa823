"""The manual's `python` blocks, and the `lif` lines of its `sh` blocks, give right answers."""

import io
import re
import shlex
import shutil

import pandas as pd
import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need the network, a cluster or minutes, and have tests of their own.
ELSEWHERE = re.compile(r"lif (download|reproduce|fit|lab|cache)|--scheduler|dinov2|hf:")
GOOD = 0.6  # chance is 1 / 3


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def examples(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    commands = [line for line in lines if line.startswith("lif ") and not ELSEWHERE.search(line)]
    return "\n".join(blocks(page, "python")), commands


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.name)
def test_examples(page, toys, demo, tmp_path, lif_command, capsys):
    for name in ("more", "new"):
        for label in ("duck", "teapot"):
            (tmp_path / name / label).mkdir(parents=True)
            shutil.copy(demo[demo.labels == label].paths[-1], tmp_path / name / label)
    toys.rename(tmp_path / "photos")
    script, commands = examples(page)
    (tmp_path / "mine.py").write_text(
        "".join(b for b in blocks(page, "python") if "# mine.py" in b)
    )
    exec(script, variables := {"__name__": "__main__"})
    if "result" in variables:
        assert variables["result"].summary.f_measure.max() > GOOD
    for line in commands:
        capsys.readouterr()
        command, *arguments = shlex.split(line, comments=True)[1:]
        assert not lif_command(command, *arguments), line
        if command == "evaluate":
            out = tmp_path / arguments[arguments.index("--out") + 1]
            assert pd.read_csv(out / "summary.csv").f_measure.max() > GOOD, line
        elif command == "classify":
            table = pd.read_csv(io.StringIO(capsys.readouterr().out))
            assert table["class"].tolist() == ["duck", "teapot"], line
        else:
            assert (tmp_path / arguments[-1 - ("--oxford" in arguments)]).exists(), line


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "figures/README.md", ROOT / "data/README.md"],
    ids=lambda page: page.name,
)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
