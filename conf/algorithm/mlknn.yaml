_target_: sence_bench.MLkNN
n_neighbors: 10
smoothing: 1.0
