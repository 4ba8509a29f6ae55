_target_: sence_bench.SENCE
_title_: SENCE
ratio: 0.4  # the paper's ϖ
n_clusterings: 5  # the paper's r
init: consensus
reg: 1.0
max_iter: 30
tol: 1.0e-3
