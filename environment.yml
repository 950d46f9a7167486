# After `conda env create`, run `pip install .` in it for the `m269` command.
name: m269
channels:
  - conda-forge
dependencies:
  - python>=3.10
  - filelock
  - ipywidgets
  - jupyterlab>=4.2
  - matplotlib-base
  - nbgrader>=0.9.5,<0.10
  - nbval
  - pip
  - psutil
  - pytest
  - rich
  - typer>=0.19
