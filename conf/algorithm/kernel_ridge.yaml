_target_: sence_bench.KernelRidge
_title_: Kernel ridge
alphas: [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]  # chosen among by leave-one-out error
