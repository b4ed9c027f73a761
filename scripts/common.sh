# Shared by the scripts beside it, which source it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

say() { printf '==> %s\n' "$*" >&2; }
die() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
  exit 1
}

# Installs those of the given Debian packages that are missing. VQMORPH_NO_INSTALL=1 turns this off,
# for libraries that come from somewhere else.
install_packages() {
  if [ -n "${VQMORPH_NO_INSTALL:-}" ] || ! command -v apt-get >/dev/null; then
    return
  fi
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

# Configures build/ with the given CMake options.
configure() {
  install_packages g++ cmake ninja-build libdnnl-dev ocl-icd-opencl-dev libcfitsio-dev \
    libhdf5-dev liblzf-dev libpng-dev zlib1g-dev libcsv-dev libfmt-dev libcli11-dev \
    nlohmann-json3-dev wcslib-dev libturbojpeg0-dev libbz2-dev libssl-dev libjs-vega
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$build" "$@" |
    sed -n 's/^-- \(vqmorph: .*\)/\1/p' >&2
}

# The same, with the tests and benchmarks. A newer compiler's new warning should not stop a user, so
# only CI makes warnings errors.
configure_all() {
  install_packages libgtest-dev libbenchmark-dev libboost-context-dev libopenmpi-dev openmpi-bin \
    fitsverify
  # Elsewhere Chromium is not a package of this name, and the browser test is skipped without it.
  if grep -qx ID=debian /etc/os-release; then
    install_packages chromium chromium-driver python3-selenium fonts-dejavu-core
  fi
  configure -DVQMORPH_DEVELOP=ON ${CI:+-DVQMORPH_WERROR=ON}
}

# Builds the given targets.
compile() { cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2; }
