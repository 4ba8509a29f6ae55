_target_: sence_bench.LLSF
_title_: LLSF
# The SENCE paper's settings.
alpha: 0.5
beta: 0.5
gamma: 0.5
unit_rows: true
max_iter: 100  # part of the method: more steps give worse models
tol: 1.0e-4
