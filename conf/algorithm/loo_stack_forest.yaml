# LOOStack with a second ridge penalty and a forest at level one.
_target_: sence_bench.LOOStackForest
_title_: LOOStack with forest
max_exact_rows: 15000
n_landmarks: 4000
