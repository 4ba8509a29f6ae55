_target_: sence_bench.CLR
voting: hard
default_base_learner: logistic
