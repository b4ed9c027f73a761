# All that the build needs, from conda-forge. docs/install.md has the commands.
name: vqmorph
channels: [conda-forge]
dependencies:
  - bzip2
  - c-compiler
  - cfitsio
  - cli11
  - cmake
  - cxx-compiler
  - fmt
  - git
  - hdf5
  - libjpeg-turbo
  - liblzf
  - libpng
  - ninja
  - nlohmann_json
  - onednn=*=omp*
  - openssl
  - vega-cli
  - wcslib
  - zlib
