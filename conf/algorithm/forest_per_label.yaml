_target_: sence_bench.ForestPerLabel
_title_: Forest per label
n_estimators: 100
max_features: sqrt
min_samples_leaf: 1
