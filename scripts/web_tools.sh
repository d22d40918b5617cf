#!/usr/bin/env bash
# Prints the folder of the HTML page's linters, or of Playwright, and installs them on first use.
# Run with the toolchain on PATH.
set -euo pipefail
# shellcheck source=scripts/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"

case "${1:-}" in
  linters)
    packages=(biome=2.4 typescript=5.9 nodejs=22)
    install=("$(conda_tool)" create --yes --quiet --override-channels --channel conda-forge --prefix)
    ;;
  playwright)
    packages=(playwright==1.66.1 greenlet==3.5.6 pyee==13.0.1)
    install=(python -m pip install --quiet --disable-pip-version-check --root-user-action=ignore
      --no-deps --no-compile --only-binary=:all: --target)
    ;;
  *) die "usage: web_tools.sh linters|playwright" ;;
esac

prefix="$cache_dir/web-$1-$(echo "$(python -V) ${packages[*]}" | sha256sum | cut -c1-12)"
mkdir -p "$cache_dir"
exec 9>"$prefix.lock"
flock 9
if [[ ! -e "$prefix/.complete" ]]; then
  echo "dev: installing ${packages[*]} into $prefix (once)" >&2
  rm -rf "$prefix"
  "${install[@]}" "$prefix" "${packages[@]}" >&2 || die "could not install ${packages[*]}"
  touch "$prefix/.complete"
fi
echo "$prefix"
