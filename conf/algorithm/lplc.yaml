_target_: sence_bench.LPLC
_title_: LPLC
n_neighbors: 10  # the paper's k
alpha: 0.1
variant: main  # or block, or by_size: block from 1,800 training rows
skip_nearest: true
jitter: true
