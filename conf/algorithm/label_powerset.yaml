_target_: sence_bench.ScikitMultilearn
_title_: Label powerset
method: LabelPowerset
options: null
# One multinomial model, where the SVM would need a model for each label set.
default_base_learner: logistic
