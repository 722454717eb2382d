# What `./dev bench` measures Tensorloupe against.
name: tensorloupe-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - h5py
  - numpy
  - pyside6
  - pytorch-cpu
  - safetensors
  - silx 3.1.*
  - tensorstore
  - zarr
