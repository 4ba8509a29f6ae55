# The control for mlfe and llrd: their regressor on the plain ±1 labels.
_target_: sence_bench.MSVR
_title_: MSVR
fit_penalty: 2.0  # β₁
sign_penalty: 10.0  # β₂
count_penalty: 1.0  # β₃
kernel_width: 1.0  # times the mean distance between training rows
