import pytest

import lif
from lif.datasets import load

FILES = "pics/a 1.png", "pics/b.png", "pics/été.png"
LABELS = ["crème brûlée", "NA", "007"]
PLAIN = "pics/a 1.png,crème brûlée\npics/b.png,NA\npics/été.png,007\n"
HEADED = "file,class\n" + PLAIN


@pytest.fixture
def read(tree):
    root = tree(*FILES)

    def read(content, encoding="utf-8", **options):
        (root / "labels.csv").write_bytes(content.replace("ROOT", str(root)).encode(encoding))
        return load(root / "labels.csv", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        HEADED,
        "Datei;Art\r\n" + PLAIN.replace(",", ";").replace("\n", "\r\n"),
        "sep=;\n" + HEADED.replace(",", ";"),
        HEADED.replace(",", "\t").replace("\n", "\r"),
        HEADED.replace(",", " , ").replace("me b", "me\xa0b"),
        "Our parts,\nMarch,2024\n\n" + HEADED + ",\nTotal,3\n",
        '"pics/a 1.png" "crème brûlée"\npics/b.png NA\npics/été.png 007',
        HEADED.replace("/", "\\").replace("png", "PNG"),
        HEADED.replace("pics/", "ROOT/pics/"),
        HEADED.replace("é", "e\u0301"),
        HEADED + "./pics/b.png,NA\n",
        "image_id,label\n" + PLAIN.replace("pics/", "").replace(".png", ""),
        ",Label,width,File Name\n0,crème brûlée,9,a 1.png\n1,NA,9,b.png\n2,007,9,été.png",
        "0,pics/a 1.png,crème brûlée\n1,pics/b.png,NA\n2,pics/été.png,007",
        "crème brûlée,pics/a 1.png\nNA,pics/b.png\n007,pics/été.png",
    ],
)
def test_forms_of_one_table(content, read):
    data = read(content)
    assert data.names.tolist() == list(FILES)
    assert data.labels.tolist() == LABELS
    assert (data.has_objects, data.subsets) == (False, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, read):
    assert read(PLAIN, encoding).labels.tolist() == LABELS


@pytest.mark.parametrize("header", ["", "path,label,specimen_id,set\n"])
def test_objects_and_splits(header, read):
    data = read(header + "a 1.png,x,1,Train\nb.png,x,1,val\nété.png,y,1,TEST")
    assert data.groups.tolist() == ["x/1", "x/1", "y/1"]
    assert data.subsets.tolist() == ["train", "validation", "test"]
    assert data.has_objects


def test_what_a_table_leaves_out_is_listed(read):
    data = read("file,class\npics/a 1.png,x\npics/b.png,\ngone.png,x\nTotal,2", exclude="gone.*")
    assert data.unused == {
        "pics/b.png": "has no class in the table",
        "pics/été.png": "not in the table",
        "gone.png": "excluded by gone.*",
        "line 5": "names no image",
    }


def test_a_table_takes_a_pattern_and_a_sample(read):
    assert read(PLAIN, pattern="^.").labels.tolist() == ["a", "b", "é"]
    assert len(read(PLAIN.replace("NA", "007"), per_class=1)) == 2


@pytest.mark.parametrize(
    "content, message",
    [
        (HEADED + "gone.png,x", r"cannot find 1 .*gone.png \(line 5\)"),
        (HEADED + "pics/b.png,x", "line 5 contradicts line 3"),
        (PLAIN.replace("007", "na"), "line 2 has the class 'NA' and line 3 has 'na'"),
        (PLAIN.replace("NA", '"NA'), "runs over several lines"),
        ("file,cat,dog\nb.png,0,1\nété.png,1,0", "columns file, cat, dog"),
        ("file,class,split\nb.png,x,train\nété.png,x,later", "line 3: the split .* 'later'"),
        ("file,class\n", "no rows"),
        ("PK\3\4\0\0", "save a workbook as CSV"),
    ],
)
def test_an_unclear_table_is_refused(content, message, read):
    with pytest.raises(lif.LifError, match=message):
        read(content)


def test_a_name_that_fits_two_files_is_refused(read, tree):
    tree("more/b.png")
    with pytest.raises(lif.LifError, match="b.png could be any of more/b.png, pics/b.png"):
        read("b.png,x")
