_target_: sence_bench.RELIAB
_title_: RELIAB
virtual_importance: 0.3  # τ
ranking_penalty: 0.1  # λ
propagation: 0.5  # α
sigma: 1.0
max_iter: 500
