# LIBSVM's linear problem by our own solver, with Platt scaling.
_target_: sence_bench.LinearSVM
C: 1.0
