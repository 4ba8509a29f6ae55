_target_: sence_bench.ECC
_title_: ECC
n_chains: 10
