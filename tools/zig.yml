# The compiler and the headers of check_syntax.py.
name: tensorloupe-zig
channels:
  - conda-forge
  - nodefaults
dependencies:
  - zig=0.15
