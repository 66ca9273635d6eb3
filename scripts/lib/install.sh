# shellcheck shell=bash
# Installs missing programs with apt or Homebrew.

apt_is_updated=

with_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  [ -n "$apt_is_updated" ] || "${apt[@]}" update || return
  apt_is_updated=yes
  "${apt[@]}" install -y --no-install-recommends "$@"
}

# ensure WHAT APT_PACKAGES BREW_PACKAGES CHECK...: installs the packages if the command CHECK fails, and
# exits if it still does.
ensure() {
  local what=$1 from_apt from_brew
  read -ra from_apt <<<"$2"
  read -ra from_brew <<<"$3"
  shift 3
  "$@" &>/dev/null && return

  echo "Installing $what" >&2
  if command -v apt-get >/dev/null; then
    with_apt "${from_apt[@]}" >&2 || true
  elif command -v brew >/dev/null; then
    brew install "${from_brew[@]}" >&2 || true
  fi
  hash -r
  "$@" &>/dev/null && return

  echo "Not on PATH, and could not be installed with apt or Homebrew: $what." >&2
  echo "Install that, and run this again." >&2
  exit 1
}
