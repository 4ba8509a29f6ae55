_target_: sence_bench.Logistic
_title_: Logistic regression
C: 2.0
calibrate: true
standardise: 0.0
unit_variance: true
