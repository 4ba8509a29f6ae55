_target_: sence_bench.LightGBM
_title_: LightGBM
learning_rate: 0.05
num_leaves: 8
min_child_samples: 5
max_rounds: 150
patience: 20
validation_fraction: 0.0
feature_fraction: 8sqrt # 8·√d of the d features; or a share
bagging_fraction: 0.7
extra_trees: false
reg_lambda: 1.0
max_bin: 255
calibrate: true
