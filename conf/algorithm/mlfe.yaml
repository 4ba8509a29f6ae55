_target_: sence_bench.MLFE
_title_: MLFE
fit_penalty: 2.0  # β₁
sign_penalty: 10.0  # β₂
count_penalty: 1.0  # β₃
kernel_width: 1.0  # times the mean distance between training rows
sparsity: 0.01
max_magnitude: 2.0  # c₂
solver: admm
