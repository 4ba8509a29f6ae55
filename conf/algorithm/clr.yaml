_target_: sence_bench.CLR
_title_: CLR
voting: hard
default_base_learner: logistic
