_target_: sence_bench.Logistic
_title_: Logistic regression
C: 5.0
calibrate: true
standardise: 1.0
unit_variance: true
