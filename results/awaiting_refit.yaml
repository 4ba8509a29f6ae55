# Entries whose committed rows are of earlier defaults, by study. `make verify-results` skips them
# and names them. Take an entry out when it has been refitted.
holdout: [
  sence, sence_tuned, lift, lift_tuned, liftace, mlsf, binary_relevance, classifier_chain, ecc,
  llsf, llsf_tuned, lightgbm, lightgbm_tuned, ensemble, random_forest, mlp, mlp_tuned,
  extra_trees, extra_trees_tuned, logistic, logistic_tuned, rbf_svm, rbf_svm_tuned,
]
core: [ecc, mlp]
large: [sence, lift, binary_relevance, llsf, lightgbm, ensemble, mlp, loo_stack, loo_stack_forest]
noise: [lift, llsf]
