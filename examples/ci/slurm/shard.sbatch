#!/usr/bin/env bash
#SBATCH --job-name=conformance
#SBATCH --time=1:00:00
# One task of the array that submit.sh starts. Add your partition, --gres and --cpus-per-task above.
# usage: shard.sbatch CONFORMANCE SHARDS OUT RUN_OPTION...
set -euo pipefail

conformance=$1 shards=$2 out=$3
shift 3
exec "$conformance" run "$@" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$out/shard-$SLURM_ARRAY_TASK_ID"
