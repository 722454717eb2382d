# What `./dev test conda` and the self-contained bundle are built with.
name: tensorloupe-build
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The newest, which is the point of this build. Qt follows Qt Charts, whose releases come later.
  - qt6-charts
  - qt6-main
  - hdf5 >=1.14 nompi*

  # These decide which systems run the bundle: glibc 2.17, and the drivers of CUDA 12, whose nvcc takes g++ up to 14.
  - sysroot_linux-64 2.17.*
  - cuda-version 12.*
  - gxx_impl_linux-64 14.*
  - cuda-nvcc-impl
  - cuda-cudart-static
  - cmake
  - mold
  - ninja
  - patchelf

  - blosc
  - bzip2
  - cli11
  - eigen 3.4.*
  - fast_float
  - fmt
  - libaec
  - libcurl
  - libdeflate
  - libhwy
  - liblzf
  - liblzma-devel
  - libopengl-devel
  - lz4-c
  - simdjson
  - snappy
  - tbb-devel
  - zlib
  - zstd

  # The bundle takes the licence of libfreetype6 from here.
  - freetype
