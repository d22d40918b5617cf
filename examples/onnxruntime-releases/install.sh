#!/usr/bin/env bash
# Installs releases of ONNX Runtime as $ORT_RELEASES/VERSION/libonnxruntime.so. It takes them from
# conda-forge, since PyPI lacks some, such as 1.22.2.
set -euo pipefail

releases=${ORT_RELEASES:?set it to the folder that is to hold the releases}
tool=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "install.sh: micromamba, mamba or conda is needed, and none is on PATH" >&2
  exit 2
}

mkdir -p "$releases"
exec 9>"$releases/.lock"
flock 9
for version in "${@:?give one or more versions}"; do
  folder="$releases/${version:?}"
  [[ -e "$folder/libonnxruntime.so" ]] && continue
  rm -rf "$folder/package"
  "$tool" create --yes --quiet --no-deps --prefix "$(realpath -m "$folder/package")" \
    --override-channels --channel conda-forge "onnxruntime=$version=*_cpu"
  library=$(find "$folder/package" -name "libonnxruntime.so.$version" -print -quit)
  ln -sr "${library:?the package holds no shared library}" "$folder/libonnxruntime.so"
done
