# SENCE with k-means in place of the mixture.
_target_: sence_bench.SENCEK
_title_: SENCE-K
ratio: 0.4
n_clusterings: 5
