# SENCE without base clusterings.
_target_: sence_bench.SENCEG
_title_: SENCE-G
ratio: 0.4
reg: 1.0
max_iter: 30
tol: 1.0e-3
