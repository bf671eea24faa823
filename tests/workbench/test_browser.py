"""The report in a real browser. Screenshots land in the test's folder."""

import shutil

import planted
import pytest

import lif

playwright = pytest.importorskip("playwright.sync_api")
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")


def visible_paths(page):
    return page.locator("figure:visible code").all_inner_texts()


def test_the_report_answers_filters_fits_and_prints(tmp_path):
    data = planted.dataset(tmp_path / "<b>photos")
    result = lif.evaluate(planted.features(data), data, planted.splits(data))
    written = lif.write_report(result, data, tmp_path / "out", findings=["<script>1</script>"])
    alone = tmp_path / "alone.html"
    shutil.copy(written, alone)

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1100, "height": 900}, offline=True)
        requests, faults = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(alone.as_uri())
        page.screenshot(path=tmp_path / "desktop.png")

        assert page.locator("h1").inner_text().startswith("<b>photos")
        assert page.locator(".headline").inner_text() == "Use good."
        assert page.locator("#data li").first.inner_text() == "<script>1</script>"
        assert all(page.locator("img").evaluate_all("all => all.map(e => e.naturalWidth > 0)"))
        links = page.locator("#files a").evaluate_all("all => all.map(e => e.getAttribute('href'))")
        assert "predictions.csv" in links
        assert all((written.parent / link).exists() for link in links)

        hardest = page.locator("#classes tbody tr").first.locator("th, td").all_inner_texts()
        assert [hardest[i] for i in (0, 1, 3, 4)] == ["$x$", f"{24 / 28:.3f}", "16", "<i>duck (2)"]
        first_row = page.locator(".matrix tbody tr").first.locator("td")
        assert first_row.all_inner_texts() == ["12", "2", "2", "", "", ""]
        assert visible_paths(page) == ["$x$/0.png", "$x$/1.png"]
        assert page.locator("figure mark").count() == 2
        first_row.nth(2).click()
        assert visible_paths(page) == ["$x$/1.png"]
        assert "$x$ taken for =1+1 (2" in page.locator("figure:visible").inner_text()
        page.get_by_text("Show all").click()
        assert len(visible_paths(page)) == 2

        page.set_viewport_size({"width": 390, "height": 800})
        page.screenshot(path=tmp_path / "telephone.png")
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        page.set_viewport_size({"width": 673, "height": 1000})  # A4, less its margins
        page.emulate_media(media="print")
        edges = page.locator("table, img, pre").evaluate_all(
            "all => all.map(e => e.getBoundingClientRect().right)"
        )
        assert max(edges) <= 673
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
        assert not faults
