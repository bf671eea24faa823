"""The manual's examples run: every `python` block, and the `lif` lines of every `sh` block."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT, command

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need the network, a cluster or minutes, and have tests of their own.
ELSEWHERE = re.compile(r"lif (download|reproduce|fit)|--scheduler|dinov2")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def examples(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    commands = [line for line in lines if line.startswith("lif ") and not ELSEWHERE.search(line)]
    return "\n".join(blocks(page, "python")), commands


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.name)
def test_examples_run(page, toys, demo, tmp_path):
    for name in ("more", "new"):
        for label in ("duck", "teapot"):
            (tmp_path / name / label).mkdir(parents=True)
            shutil.copy(demo[demo.labels == label].paths[-1], tmp_path / name / label)
    toys.rename(tmp_path / "photos")
    script, commands = examples(page)
    (tmp_path / "mine.py").write_text(
        "".join(b for b in blocks(page, "python") if "# mine.py" in b)
    )
    options = {"cwd": tmp_path, "env": os.environ | {"LIF_CACHE": str(tmp_path)}}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    for line in commands:
        done = command(*shlex.split(line, comments=True)[1:], **options)
        assert done.returncode == 0, f"{line}\n{done.stderr}"


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "figures/README.md", ROOT / "data/README.md"],
    ids=lambda page: page.name,
)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
