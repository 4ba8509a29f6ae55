_target_: sence_bench.RAkEL
_title_: RAkEL
subset_size: 3  # k
n_subsets: null  # m; null is twice the number of labels
default_base_learner: logistic
