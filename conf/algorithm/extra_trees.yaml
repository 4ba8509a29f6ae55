_target_: sence_bench.ExtraTrees
_title_: Extra trees
n_estimators: 300
max_features: sqrt
min_samples_leaf: 1
min_samples_split: 12
calibrate: true
