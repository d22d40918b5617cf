# shellcheck shell=bash
# Installs the engines of scripts/engines/. Sourced after environment.sh.

create_engine() {
  local prefix=$1 requirements=$2
  echo "dev: installing $(basename "$requirements" .txt) into $prefix (once)" >&2
  rm -rf "$prefix"
  python -m venv --without-pip "$prefix" || die "could not create $prefix"
  python -m pip --python "$prefix/bin/python" install --quiet --disable-pip-version-check \
    --root-user-action=ignore --no-deps --only-binary=:all: --requirement "$requirements" >&2 ||
    die "could not install the packages of $requirements"
  touch "$prefix/.complete"
}

# Each engine has an environment of its own, named after its pins so that checkouts share it.
# The runner finds it through the link build/engines/NAME.
install_engines() {
  local lists="${root:?}/scripts/engines" known name digest prefix
  known=$(basename -s .txt -a "$lists"/*.txt | xargs)
  (($#)) || die "name one or more engines to install: $known; or give --prefix DIR"
  for name in "$@"; do
    [[ -f "$lists/$name.txt" ]] || die "unknown engine '$name'. Known: $known"
    digest=$({ echo "${env_dir:?}" && cat "$lists/common.in" "$lists/$name.txt"; } |
      grep -v '^#' | sha256sum | cut -c1-12)
    prefix="${cache_dir:?}/$name-$digest"
    (
      flock 9
      [[ -e "$prefix/.complete" ]] || create_engine "$prefix" "$lists/$name.txt"
    ) 9>"$prefix.lock" || exit
    mkdir -p "$root/build/engines"
    [[ "$(readlink "$root/build/engines/$name")" == "$prefix" ]] ||
      ln -sfn "$prefix" "$root/build/engines/$name"
  done
}
