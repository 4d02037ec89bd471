from pathlib import Path

import steps
from joblib import Memory, Parallel, delayed

decode, split, measure = map(Memory("state", verbose=0).cache, (steps.decode, steps.split, steps.measure))


def size(file):
    return measure(split(decode(file.read_bytes())))


print(sum(Parallel(n_jobs=-1)(delayed(size)(file) for file in Path("files").iterdir())))
