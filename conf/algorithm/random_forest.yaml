_target_: sence_bench.RandomForest
_title_: Random forest
n_estimators: 100
max_features: sqrt
min_samples_leaf: 1
min_samples_split: 8
calibrate: true
