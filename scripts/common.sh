# shellcheck shell=bash
# Sourced by the other scripts: installs what the machine lacks, and says so on standard error.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Debian's names. Drawing needs the first list even without a display, and a window needs both.
DRAWING_PACKAGES=(libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri)
WINDOW_PACKAGES=(
  libglx-mesa0 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core libsm6 libx11-xcb1
  libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0
  libxcb-render-util0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0 libxcb-xinerama0
)

say() { echo "scatter-studio: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Installs those of the named Debian packages that are missing. Where it cannot, it prints the command and
# carries on: much works without them, and what does not will say what it lacks.
install_packages() {
  has dpkg-query && has apt-get || return 0
  local present package missing=() as_root=()
  # "Provides" counts too, because Debian 13 renamed some libraries.
  present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | grep '^installed' | tr ',\n' '  ')
  for package in "$@"; do
    [[ $present == *" $package "* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || as_root=(sudo)
  if ((EUID == 0)) || has sudo; then
    say "installing system packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    # One unreachable source fails the update, while the others may still have all that is needed.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "${missing[@]}" >/dev/null &&
      return 0
  fi
  say "some system packages are missing. As root, run: apt-get install ${missing[*]}"
}

install_uv() {
  PATH=$PATH:$ROOT/.tools/bin
  has uv && return 0
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  say "installing uv from PyPI into $ROOT/.tools"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --upgrade \
    --target "$ROOT/.tools" 'uv>=0.11,<0.12' >&2 ||
    fail "could not install uv. Check the network, or install it yourself: https://docs.astral.sh/uv/"
}

# Makes sure of uv, a C++ compiler and the named system packages.
set_up() {
  local compiler=${CXX:-c++}
  if [[ -d $ROOT/.venv ]] || has "${compiler%% *}"; then
    install_packages "$@"
  else
    install_packages "$@" g++
    has "${compiler%% *}" || fail "meshoptimizer is built from source. Install a C++ compiler, such as g++."
  fi
  install_uv
  [[ -d $ROOT/.venv ]] && return 0
  say "installing Python libraries into $ROOT/.venv. This happens once, and takes a few minutes."
  # Or the first launch compiles all of numba and Qt. Left on, it would slow every command by half a second.
  export UV_COMPILE_BYTECODE=1
}
