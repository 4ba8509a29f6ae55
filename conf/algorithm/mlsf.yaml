_target_: sence_bench.MLSF
_title_: MLSF
epsilon: 0.01
alpha: 0.8
gamma: 0.01
group_size: 10
rho: 1.0
