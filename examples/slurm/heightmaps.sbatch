#!/usr/bin/env bash
# Shares a heightmap job between the tasks of an array. Its arguments are those of `landform heightmap`:
#   sbatch --array=0-15 heightmaps.sbatch alpine.toml --size 4097 --tiles 16x16 -o 'tiles/{x}_{y}.png'
# The array must count up from 0. To finish after a failure, submit the same line again.
#SBATCH --job-name=landform
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

shard="$SLURM_ARRAY_TASK_ID/$((SLURM_ARRAY_TASK_MAX + 1))"
for attempt in 1 2 3; do
    # --exact lets unlike nodes share a job, and --resume keeps what an earlier attempt finished.
    "${LANDFORM:-landform}" heightmap "$@" --exact --resume --shard "$shard" --threads "${SLURM_CPUS_PER_TASK:-1}"
    status=$?
    # 2 is bad input, which another attempt would not mend.
    ((status == 0 || status == 2)) && break
    echo "attempt $attempt of shard $shard ended with $status" >&2
done
exit $status
