_target_: sence_bench.LOOStack
_title_: LOOStack
max_exact_rows: 15000  # with more training rows, the kernel is approximated from landmarks
n_landmarks: 4000
