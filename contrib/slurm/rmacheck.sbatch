#!/bin/sh
#SBATCH --job-name=rmacheck
#SBATCH --ntasks=4
#SBATCH --time=2:00:00
#
# usage: sbatch [--nodes=2] [--array=1-8] rmacheck.sbatch RUN_DIR [OPTION...]
#
# Runs the full level into RUN_DIR, which all nodes must see. The tasks of an array share the run.
# If the job is ended, submit the same command again, and it goes on where it stopped.
# With RMACHECK_SHARDS=N, a task's id is its shard, so --array=3,5 runs those two of N again.
set -eu
run_directory=${1:?the first argument is the run directory}
shift
if [ -n "${SLURM_ARRAY_TASK_ID-}" ] && [ -n "${RMACHECK_SHARDS-}" ]; then
    set -- --shard "$SLURM_ARRAY_TASK_ID/$RMACHECK_SHARDS" "$@"
elif [ -n "${SLURM_ARRAY_TASK_ID-}" ]; then
    count=${SLURM_ARRAY_TASK_COUNT:?}
    span=$((${SLURM_ARRAY_TASK_MAX:?} - ${SLURM_ARRAY_TASK_MIN:?}))
    step=$((count > 1 ? span / (count - 1) : 1))
    offset=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
    if [ $((span % step)) != 0 ] || [ $((offset % step)) != 0 ] || [ $((span / step + 1)) != "$count" ]; then
        echo "$0: the ids of this array are not evenly spaced; set RMACHECK_SHARDS" >&2
        exit 2
    fi
    set -- --shard "$((offset / step + 1))/$count" "$@"
fi
exec "${RMACHECK:-rmacheck}" run --resume --out "$run_directory" --level full "$@"
