_target_: sence_bench.algorithms.merged_tree.MergedTree
min_samples_split: 5
