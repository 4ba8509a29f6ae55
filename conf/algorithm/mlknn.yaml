_target_: sence_bench.MLkNN
_title_: ML-kNN
n_neighbors: 10
smoothing: 1.0
