"""Downloads, from a server of our own on loopback."""

import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import lif
from lif.datasets import published

VIEWS = [
    f"eth80-cropped256/{o}/{o}-090-{v:03}.png" for o in published.ETH80_OBJECTS for v in range(41)
]


def tar(names, link=None):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        if link:
            member = tarfile.TarInfo("link")
            member.type, member.linkname = tarfile.SYMTYPE, str(link)
            archive.addfile(member)
        for name in names:
            archive.addfile(tarfile.TarInfo(name))
    return buffer.getvalue()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Return a function that publishes an archive, and sends `body` in its place if given."""
    reply = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            fault = reply["faults"].pop() if reply["faults"] else None
            self.send_response(503 if fault == "busy" else 200)
            self.send_header("Content-Length", str(reply["length"]))
            self.end_headers()
            self.wfile.write(reply["body"][: 99 if fault else None])

        def log_message(self, *arguments):
            pass

    def publish(name, content, body=None, faults=()):
        reply.update(length=len(content), body=body or content, faults=list(faults))
        url, checksum = (
            f"http://127.0.0.1:{server.server_port}/a",
            hashlib.sha256(content).hexdigest(),
        )
        monkeypatch.setitem(
            published.SOURCES, name, published.SOURCES[name]._replace(url=url, sha256=checksum)
        )
        return server

    monkeypatch.setenv("LIF_DATA", str(tmp_path / "data"))
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield publish
        server.shutdown()


def test_eth80_is_fetched_once_despite_passing_faults(serve):
    serve("eth80", tar(VIEWS), faults=["busy", "cut"])
    lif.datasets.download("eth80")
    assert len(lif.datasets.eth80()) == 3280
    serve("eth80", b"a second download would fail")
    assert lif.datasets.download("eth80").is_dir()


def test_caltech101_is_unpacked_from_within_its_zip(serve):
    names = [
        f"101_ObjectCategories/{c}/image_{n:04}.jpg"
        for c in published.CALTECH_CLASSES
        for n in range(1, 41)
    ]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("caltech-101/101_ObjectCategories.tar.gz", tar(names))
    serve("caltech101", buffer.getvalue())
    lif.datasets.download("caltech101")
    assert len(lif.datasets.caltech101()) == 3400


@pytest.mark.parametrize("fault", ["cut", "corrupt", "incomplete", "no server"])
def test_a_failed_download_leaves_nothing(fault, serve, tmp_path):
    content = tar(VIEWS[:100] if fault == "incomplete" else VIEWS)
    server = serve("eth80", content, {"cut": content[:999], "corrupt": content[::-1]}.get(fault))
    if fault == "no server":
        server.shutdown()
        server.server_close()
    with pytest.raises(
        lif.LifError, match="(?s)could not download ETH-80.*unpack .* anywhere under"
    ):
        lif.datasets.download("eth80")
    assert not list((tmp_path / "data").iterdir())


@pytest.mark.parametrize("name", ["../../../escaped", "{outside}/escaped", "link/escaped"])
def test_an_archive_cannot_write_outside_its_folder(name, serve, tmp_path):
    serve("eth80", tar([name.format(outside=tmp_path)], link=tmp_path))
    with pytest.raises(lif.LifError):
        lif.datasets.download("eth80")
    assert not list(tmp_path.rglob("escaped"))
