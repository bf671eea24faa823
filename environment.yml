# pyproject.toml has the whole list. FAISS and OpenCV come as wheels, because pip does not know
# conda-forge's builds by name and would write over them; docs/install.md shows how to use those.
name: lif
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - jupyterlab
  - numba
  - numpy
  - papermill
  - seaborn
  - tqdm
  - pip
  - pip:
      - faiss-cpu
      - opencv-contrib-python-headless
      - --editable .
