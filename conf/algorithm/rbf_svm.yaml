_target_: sence_bench.RBFSVM
_title_: RBF SVM
C: 3.0
gamma: 1.0
calibrate: true
standardise: 1.0
