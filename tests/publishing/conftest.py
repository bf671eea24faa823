import nbformat
import pytest
from nbformat import v4


@pytest.fixture
def written():
    """Writes a notebook of a parameter cell and some more code."""

    def write(path, *sources):
        parameters = v4.new_code_cell('out = ""', metadata={"tags": ["parameters"]})
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [parameters, *map(v4.new_code_cell, sources)]
        nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write
