# shellcheck shell=bash
# Creates and activates the environment of environment.yml. Sourced, with $root set.

cache_dir="${CONFORMANCE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/conformance}"

die() {
  echo "dev: $*" >&2
  exit 2
}

# Prints the first of micromamba, mamba and conda that is on PATH.
conda_tool() {
  local tool
  for tool in micromamba mamba conda; do
    command -v "$tool" && return
  done
  die "micromamba, mamba or conda is needed to install the toolchain, and none is on PATH." \
    "Get one: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

# create_environment PREFIX DESCRIPTION PACKAGE...
create_environment() {
  local prefix=$1 description=$2 tool
  shift 2
  tool=$(conda_tool) || exit
  echo "dev: installing $description into $prefix, once" >&2
  rm -rf "$prefix"
  "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "$@" >&2 || die "could not install $description"
  touch "$prefix/.complete"
}

# The folder is named after the package list, so checkouts with the same list share it.
activate_environment() {
  local digest packages
  digest=$(grep '^  - ' "${root:?}/environment.yml" | sha256sum | cut -c1-12)
  env_dir="$cache_dir/env-$digest"
  if [[ ! -e "$env_dir/.complete" ]]; then
    mkdir -p "$cache_dir"
    mapfile -t packages < <(sed -n '/^dependencies:/,$s/^  - //p' "$root/environment.yml")
    (
      flock 9
      [[ -e "$env_dir/.complete" ]] ||
        create_environment "$env_dir" "the toolchain of environment.yml (3 GB)" "${packages[@]}"
    ) 9>"$env_dir.lock" || exit
  fi
  export PATH="$env_dir/bin:$PATH"
  export CCACHE_DIR="${CCACHE_DIR:-$cache_dir/ccache}" CCACHE_BASEDIR="$root" CCACHE_NOHASHDIR=1
}
