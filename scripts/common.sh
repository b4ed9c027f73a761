# Shared by the scripts beside it, which source it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
# So that ccache knows a file again in another checkout.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

say() { printf '==> %s\n' "$*" >&2; }
# Says how long the stage that has just ended took.
lap() {
  say "$1 took $((SECONDS - ${lap_start:-0})) s"
  lap_start=$SECONDS
}
die() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
  exit 1
}

# VQMORPH_NO_INSTALL=1 says that the libraries come from somewhere else.
uses_debian_packages() { [ -z "${VQMORPH_NO_INSTALL:-}" ] && command -v apt-get >/dev/null; }

# The conda environments that have a folder on the PATH.
conda_prefixes() {
  local folder folders
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${folders[@]}"; do
    if [ -d "$folder/../conda-meta" ]; then dirname "$folder"; fi
  done
}

# Runs a command with no conda environment in sight, if the build is from Debian's packages. CMake
# would take some libraries from each, and they cannot be linked together.
without_conda() (
  uses_debian_packages || exec "$@"
  local name part parts kept prefix prefixes
  mapfile -t prefixes < <(conda_prefixes)
  for prefix in "${prefixes[@]}"; do
    for name in PATH CMAKE_PREFIX_PATH CPATH LD_LIBRARY_PATH LIBRARY_PATH PKG_CONFIG_PATH; do
      [ -n "${!name:-}" ] || continue
      IFS=: read -ra parts <<<"${!name}"
      kept=
      for part in "${parts[@]}"; do
        [[ $part/ == "$prefix"/* ]] || kept+=${kept:+:}$part
      done
      export "$name=$kept"
    done
    # conda's compilers set these when the environment is activated.
    for name in AR CC CFLAGS CPPFLAGS CUDAHOSTCXX CXX CXXFLAGS HDF5_DIR HDF5_ROOT LD LDFLAGS \
      NVCC_PREPEND_FLAGS; do
      [[ ${!name:-} != *"$prefix"* && ${!name:-} != *-conda-* ]] || unset "$name"
    done
    unset CONDA_PREFIX
  done
  exec "$@"
)

# Installs those of the given Debian packages that are missing.
install_packages() {
  uses_debian_packages || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
      missing+=("$package")
    fi
  done
  if [ ${#missing[@]} -eq 0 ]; then
    return
  fi
  if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || die "these packages need root to install: ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the given Python packages into build/venv.
install_python_packages() {
  install_packages python3-venv
  [ -x "$build/venv/bin/pip" ] || python3 -m venv "$build/venv"
  "$build/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

install_build_packages() {
  local packages
  mapfile -t packages < <(awk '!/^#/ { print $1 }' "$root/cmake/debian_packages.txt")
  install_packages "${packages[@]}"
}

# Configures build/ with the given CMake options.
configure() {
  install_build_packages
  # A build that once found something in a conda environment would go on using it.
  if uses_debian_packages && [ -f "$build/CMakeCache.txt" ] &&
    grep -qFf <(conda_prefixes | sed 's|$|/|') "$build/CMakeCache.txt"; then
    rm -r "$build/CMakeCache.txt" "$build/CMakeFiles"
  fi
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} without_conda cmake -S "$root" -B "$build" "$@" |
    sed -n 's/^-- \(vqmorph: .*\)/\1/p' >&2
}

# The same, with the tests and benchmarks. A newer compiler's new warning should not stop a user, so
# only CI makes warnings errors.
configure_all() {
  install_packages libgtest-dev libbenchmark-dev libboost-context-dev libopenmpi-dev openmpi-bin \
    fitsverify ccache
  # Elsewhere Chromium is not a package of this name, and the browser test is skipped without it.
  if grep -qx ID=debian /etc/os-release; then
    install_packages chromium chromium-driver python3-selenium fonts-dejavu-core
  fi
  local launcher
  launcher=$(without_conda sh -c 'command -v ccache' || true)
  configure -DVQMORPH_DEVELOP=ON ${CI:+-DVQMORPH_WERROR=ON} \
    -DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER="$launcher" "$@"
}

with_python=(-DVQMORPH_PYTHON=ON "-DPython_EXECUTABLE=$build/venv/bin/python")

# The same, with the Python package and what its tests need.
configure_all_with_python() {
  install_packages python3-dev
  install_python_packages 'nanobind~=3.1' astropy h5py ipykernel matplotlib nbclient openTSNE pandas \
    pillow pyarrow pytest scikit-learn
  configure_all "${with_python[@]}"
}

# Builds the given targets.
compile() { without_conda cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2; }
