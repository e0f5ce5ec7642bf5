# shellcheck shell=bash
# Installs what a Debian or Ubuntu machine lacks. Sourced by ./run and .ci/run.

missing_packages=()

# need PACKAGE COMMAND...: the package is missing if the command fails. Asking what works, not what dpkg
# knows, accepts tools that were installed in any other way.
need() {
  "${@:2}" >/dev/null 2>&1 || missing_packages+=("$1")
}

# links HEADER LIBRARY
links() {
  printf '#include <%s>\nint main(void) { return 0; }\n' "$1" | "${CC:-cc}" -x c - -o /dev/null "-l$2"
}

need_libraries() {
  need liblapacke-dev links lapacke.h lapacke
  need libopenblas-dev links cblas.h openblas
  need libcsv-dev links csv.h csv
  need zlib1g-dev links zlib.h z
  [[ ${RESLA_CMAKE_FLAGS:-} == *RESLA_FFTW=OFF* ]] || need libfftw3-dev links fftw3.h fftw3f_threads
}

need_python() {
  need python3-venv python3 -c 'import ensurepip'
  need python3-dev python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
}

install_missing() {
  ((${#missing_packages[@]})) || return 0
  echo "Installing ${missing_packages[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  # One unreachable source fails the update, though the packages may come from another.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing_packages[@]}" >&2
  missing_packages=()
}
