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
  - eigen
  - fmt
  - git
  - hdf5
  - libboost-headers
  - libjpeg-turbo
  - liblzf
  - libpng
  - ninja
  - nlohmann_json
  - onednn=*=omp*
  - vega-cli
  - wcslib
  - zlib
