_target_: sence_bench.ExtraTrees
_title_: Extra trees
n_estimators: 300
max_features: 3sqrt # 3·√d of the d features
min_samples_leaf: 1
min_samples_split: 8
calibrate: true
