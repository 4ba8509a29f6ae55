_target_: sence_bench.ML2
_title_: ML2
n_neighbors: null  # K; null is the number of labels plus 1
fit_penalty: 1.0  # C₁
sign_penalty: 10.0  # C₂
kernel_width: 1.0  # times the mean distance between training rows
