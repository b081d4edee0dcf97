# shellcheck shell=bash
# What the tools share: where things are, and how they get what is missing.

set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tensorops
build_dir=$(readlink -m "${TENSOROPS_BUILD_DIR:-$root/build${TENSOROPS_SANITIZE:+-sanitize}}")
# shellcheck disable=SC2034 # for the tools that source this
build_packages=(build-essential cmake luajit libluajit-5.1-dev libarchive-dev libedit-dev
  libjansson-dev libopenblas-dev libzstd-dev zlib1g-dev)

say() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
  say "$@"
  exit 1
}

# A tool's help is the comment at its head.
show_help_if_asked() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '/^# shellcheck/q; 2,$s/^# \?//p' "$0"
    exit 0
  fi
}

has_header() {
  "${CC:-cc}" -E -include "$1" -x c /dev/null
}

# Whether what a Debian package gives is here, however it came.
is_present() {
  case $1 in
    build-essential) command -v make && command -v c++ && has_header omp.h ;;
    libarchive-dev) has_header archive.h ;;
    libclang-rt-dev) test -e "$(clang -print-libgcc-file-name --rtlib=compiler-rt)" ;;
    libedit-dev) has_header histedit.h ;;
    libluajit-5.1-dev) has_header luajit-2.1/luajit.h ;;
    libomp-dev) clang-tidy --checks='-*,misc-unused-parameters' /dev/null -- -x c -include omp.h ;;
    libjansson-dev) has_header jansson.h ;;
    libopenblas-dev) has_header openblas_config.h || has_header openblas/cblas.h ;;
    libzstd-dev) has_header zstd.h ;;
    zlib1g-dev) has_header zlib.h ;;
    iproute2) command -v ip ;;
    lua-busted) luajit -e 'require("busted.runner")' ;;
    lua-check) command -v luacheck ;;
    python3-venv) python3 -c 'import ensurepip' ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

# Installs those of the given Debian packages that are missing.
need() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0)
  for package; do
    is_present "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  is_present apt-get || die "install what Debian calls ${missing[*]}, and run this again"
  if ((EUID != 0)); then
    is_present sudo || die "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]} with apt-get"
  "${apt[@]}" update || say "some package lists are out of date; going on with the rest"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# cached_prefix INSTALLER PACKAGE...: prints a folder whose bin/ holds the packages.
cached_prefix() {
  local installer=$1 prefix
  shift
  prefix=$cache/$installer-$(printf '%s\n' "$@" | sha256sum | cut -c1-12)
  if [[ ! -e $prefix/complete ]]; then
    say "installing $* into $prefix"
    rm -rf "$prefix"
    "install_with_$installer" "$prefix" "$@" >&2 || die "could not install $*"
    touch "$prefix/complete"
  fi
  echo "$prefix"
}

install_with_pip() {
  need python3-venv && python3 -m venv "$1" && "$1/bin/pip" install --quiet "${@:2}"
}

install_with_micromamba() {
  is_present micromamba || die "micromamba is needed to install ${*:2} from conda-forge"
  micromamba create --yes --quiet --prefix "$1" --channel conda-forge "${@:2}"
}

# PyPI's PyTorch cannot be imported without gigabytes of CUDA libraries. conda-forge builds one for
# the CPU alone, which pip then finds in place.
install_with_cpu_torch() {
  local version
  version=$(printf '%s\n' "${@:2}" | sed -n 's/^torch==//p')
  install_with_micromamba "$1" python=3.12 pip "pytorch=$version=cpu_generic*" &&
    "$1/bin/pip" install --quiet --root-user-action=ignore "${@:2}"
}

# Prints the Python that the specs compare with, and that the Python package is tested on.
test_python() {
  local packages prefix installer=cpu_torch
  if [[ -n ${TENSOROPS_PYTHON:-} ]]; then
    echo "$TENSOROPS_PYTHON"
    return
  fi
  if has_gpu || ! is_present micromamba; then
    installer=pip
  fi
  mapfile -t packages < <(grep -h '^[^#]' "$root"/{spec,python}/requirements.txt)
  prefix=$(cached_prefix $installer "${packages[@]}") || return
  echo "$prefix/bin/python"
}

has_gpu() {
  nvidia-smi --list-gpus >/dev/null 2>&1
}

# Makes this checkout the tensorops that Lua finds.
use_checkout() {
  export LUA_PATH="$root/lua/?.lua;$root/lua/?/init.lua;${LUA_PATH:-;}"
  export LUA_CPATH="$build_dir/?.so;${LUA_CPATH:-;}"
}

# Lets builds of the same code share objects, wherever under the given folder they are.
use_ccache() {
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$1
}

# The files, new ones too, that match one of the patterns.
project_files() {
  comm -23 <(git ls-files --cached --others --exclude-standard -- "$@" | sort -u) \
    <(git ls-files --deleted | sort)
}
