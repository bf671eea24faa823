# The compiled libraries come from conda-forge; pip adds lif and whatever else it lists.
name: lif
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - faiss-cpu
  - jupyterlab
  - numba
  - numpy
  - papermill
  - py-opencv=*=headless*
  - seaborn
  - tqdm
  - pip
  - pip:
      - --editable .
