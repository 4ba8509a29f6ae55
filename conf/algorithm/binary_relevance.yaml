_target_: sence_bench.ScikitMultilearn
method: BinaryRelevance
options: null
