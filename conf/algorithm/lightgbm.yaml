_target_: sence_bench.LightGBM
_title_: LightGBM
learning_rate: 0.1
num_leaves: 31
min_child_samples: 20
max_rounds: 1000
patience: 20
validation_fraction: 0.1
