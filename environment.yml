# The toolchain, libraries, test data and linters. ./dev creates this environment.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx_linux-64=15
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  - patchelf
  # Libraries
  - libonnx=1.22.0
  - libprotobuf=7.35
  - onnxruntime-cpp=1.24.2=*cpu*
  - nlohmann_json=3.12
  - cli11=2.7
  - openssl=3
  - re2=2025.11
  - libutf8proc=2.11
  - libpng=1.6
  - libjpeg-turbo=3
  - libtiff=4.7
  - libwebp-base=1.6
  - openjpeg=2.5
  - zlib=1.3
  - ocl-icd=2.3
  - opencl-headers
  - pocl-cpu=7.1
  # The official test data ships in the Python package.
  - python=3.11
  - onnx=1.22.0
  # Tests
  - gtest=1.18
  - pytest=9
  - pytest-xdist=3
  - jsonschema=4
  - ml_dtypes=0.5
  - pillow=12
  # Linters
  - clang-tools=22
  - clang-format=22
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
  - actionlint=1.7
