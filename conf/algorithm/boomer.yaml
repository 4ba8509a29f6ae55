_target_: sence_bench.BOOMER
_title_: BOOMER
max_rules: 1000
shrinkage: 0.3
l2_regularization_weight: 1.0
