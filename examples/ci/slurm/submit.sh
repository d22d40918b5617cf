#!/usr/bin/env bash
# Runs the shards as a Slurm job array, waits for them, and merges them into OUT/report.json.
# Every node must see OUT, the config and the program under the same paths.
set -euo pipefail

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: submit.sh SHARDS OUT --config FILE [RUN_OPTION...]" >&2
  exit 2
fi
shards=$1 out=$(realpath -m "$2")
shift 2
conformance=$(command -v "${CONFORMANCE:-conformance}") || {
  echo "submit.sh: put conformance on PATH, or set CONFORMANCE to the program" >&2
  exit 2
}

reports=()
for ((shard = 1; shard <= shards; shard++)); do reports+=("$out/shard-$shard/report.json"); done
# A report of an earlier run must not stand in for a task that dies.
rm -f "${reports[@]}" "$out/report.json"
mkdir -p "$out"

# A task with unexpected results exits 1, so the verdict is left to the merge.
sbatch --wait --array="1-$shards" --output="$out/shard-%a.log" \
  "$(dirname "${BASH_SOURCE[0]}")/shard.sbatch" "$conformance" "$shards" "$out" "$@" ||
  echo "submit.sh: not every task succeeded; the logs are $out/shard-*.log" >&2
exec "$conformance" merge "${reports[@]}" --out "$out"
