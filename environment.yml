# All that the build needs, from conda-forge. docs/install.md has the commands.
name: vqmorph
channels: [conda-forge]
dependencies:
  - c-compiler
  - cfitsio
  - cli11
  - cmake
  - cxx-compiler
  - eigen
  - fmt
  - git
  - hdf5
  - libarchive
  - libboost-headers
  - libexif
  - libjpeg-turbo
  - liblzf
  - libpng
  - libutf8proc
  - ninja
  - nlohmann_json
  - onednn=*=omp*
  - vega-cli
  - wcslib
  - yaml-cpp
  - zlib
