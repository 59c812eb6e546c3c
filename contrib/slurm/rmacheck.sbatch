#!/bin/sh
#SBATCH --job-name=rmacheck
#SBATCH --ntasks=4
#SBATCH --time=2:00:00
#
# usage: sbatch [--nodes=2] [--array=1-8] rmacheck.sbatch RUN_DIR [OPTION...]
#
# Runs the full level into RUN_DIR, which all nodes must see. The tasks of an array share the run.
# If the job is ended, submit the same command again, and it goes on where it stopped.
set -eu
run_directory=${1:?the first argument is the run directory}
shift
if [ -n "${SLURM_ARRAY_TASK_ID-}" ]; then
    set -- --shard "$((SLURM_ARRAY_TASK_ID - ${SLURM_ARRAY_TASK_MIN:?} + 1))/$SLURM_ARRAY_TASK_COUNT" "$@"
fi
exec "${RMACHECK:-rmacheck}" run --resume --out "$run_directory" --level full "$@"
