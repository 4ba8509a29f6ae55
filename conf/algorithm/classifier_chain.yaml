_target_: sence_bench.ScikitMultilearn
_title_: Classifier chain
method: ClassifierChain
options: null  # such as {order: [2, 0, 1]}; otherwise the order of the columns
