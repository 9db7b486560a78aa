#!/bin/bash
# Parses one large file in 16 jobs:  sbatch examples/parse.slurm corpus.conllu my.model parsed
# When all have ended:               cat parsed/part-{0001..0016}-of-16.conllu > parsed.conllu
# In 64 jobs:                        sbatch --array=1-64 examples/parse.slurm corpus.conllu my.model parsed 64
# A part appears only when it is whole, so after a failure, submit all tasks again, or only some, as in --array=3,7.
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --mem=1G
#SBATCH --time=01:00:00
set -euo pipefail

# The array's size is not the number of shards: it is smaller when only some tasks are submitted again.
input=$1 model=$2 folder=$3 shards=${4:-16}
part=$(printf '%s/part-%04d-of-%d.conllu' "$folder" "$SLURM_ARRAY_TASK_ID" "$shards")
mkdir -p "$folder"
if ! [[ $part -nt $input && $part -nt $model ]]; then
    arcwise parse "$input" -m "$model" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" -o "$part"
fi
