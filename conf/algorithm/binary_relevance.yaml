_target_: sence_bench.ScikitMultilearn
_title_: Binary relevance
method: BinaryRelevance
options: null
