#!/bin/bash
# Parses one large file in 16 jobs:  sbatch examples/parse.slurm corpus.conllu my.model parsed
# When all have ended:               cat parsed/part-*.conllu > parsed.conllu
# A part appears only when it is whole, so after a failure, submit the same command again.
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --mem=1G
#SBATCH --time=01:00:00
set -euo pipefail

input=$1 model=$2 folder=$3
part=$(printf '%s/part-%04d.conllu' "$folder" "$SLURM_ARRAY_TASK_ID")
mkdir -p "$folder"
if ! [[ $part -nt $input && $part -nt $model ]]; then
    arcwise parse "$input" -m "$model" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" -o "$part"
fi
