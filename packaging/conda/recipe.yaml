# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build-recipe
context:
  # Not every mirror of conda-forge has protozero. It is only headers, so this may name the system's.
  protozero: ${{ env.get("LOUPE_PROTOZERO", default="") }}

package:
  name: tensorloupe
  version: "0.1.0"

source:
  path: ../..

build:
  number: 0
  skip: not (linux and x86_64)
  script:
    - if: protozero != ""
      then: mkdir headers && cp -R "${{ protozero }}" headers/protozero && CMAKE_ARGS+=" -DLOUPE_PROTOZERO_INCLUDE_DIR=$PWD/headers"
    - >-
      cmake -S . -B build-package -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release
      -DLOUPE_TESTS=OFF -DLOUPE_STATIC_CODECS=OFF -DLOUPE_STATIC_HDF5=OFF
    # A CUDA compiler that does not work would otherwise only be noted.
    - grep -q ^LOUPE_WORKING_NVCC build-package/CMakeCache.txt
    - cmake --build build-package --parallel ${CPU_COUNT}
    - cmake --install build-package --component cli --strip
    - cmake --install build-package --component window --strip

requirements:
  build:
    - ${{ stdlib('c') }}
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ compiler('cuda') }}
    - cmake >=3.25
    - ninja
  host:
    - blosc
    - bzip2
    - cli11
    - cuda-cudart-static
    - cuda-version ${{ cuda_compiler_version }}.*
    - fast_float
    - fmt
    - hdf5 >=1.14 nompi*
    - libaec
    - libcurl
    - libdeflate
    - libhwy
    - liblzf
    - liblzma-devel
    - libopengl-devel
    - lz4-c
    - if: protozero == ""
      then: protozero
    - qt6-charts
    - qt6-main
    - simdjson
    - snappy
    - tbb-devel
    - zlib
    - zstd
  run:
    - font-inter
  ignore_run_exports:
    # The CUDA runtime is linked statically, so the package fits beside any CUDA. Of Highway only headers are used.
    by_name:
      - cuda-version
      - libhwy

tests:
  - package_contents:
      bin:
        - tensorloupe
        - tensorloupe-hdf5
        - tensorloupe-window
  - files:
      source:
        - tests/data/conventions/weather.nc
    script:
      - tensorloupe --version | grep -F "$PKG_VERSION"
      - tensorloupe ls tests/data/conventions/weather.nc
      - QT_QPA_PLATFORM=offscreen tensorloupe tests/data/conventions/weather.nc --screenshot window.png
      - test -s window.png

about:
  summary: A viewer and editor for large tensors
  license: MIT AND GPL-3.0-only AND LicenseRef-NVIDIA-End-User-License-Agreement
  license_file:
    - LICENSE
    - THIRD_PARTY_NOTICES.md
