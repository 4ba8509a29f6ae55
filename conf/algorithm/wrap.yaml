# A reconstruction: see the class's docstring.
_target_: sence_bench.WRAP
_title_: WRAP
lambda1: 0.5
lambda2: 0.5
lambda3: 0.1
alpha: 0.9
max_iter: 100
tol: 1.0e-5
