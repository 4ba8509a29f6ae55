# SENCE with k-means in place of the mixture.
_target_: sence_bench.SENCEK
ratio: 0.4
n_clusterings: 5
