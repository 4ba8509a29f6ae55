# Entries whose committed rows are of earlier defaults, by study. `make verify-results` skips them
# and names them. Take an entry out when it has been refitted.
holdout: [
  sence, sence_tuned, lift, lift_tuned, liftace, mlsf, binary_relevance, classifier_chain, ecc,
  llsf, llsf_tuned, lightgbm, lightgbm_tuned, ensemble, random_forest, mlp, mlp_tuned,
]
core: [
  sence, lift, liftace, mlsf, binary_relevance, classifier_chain, ecc, llsf, lightgbm, ensemble,
  mlp,
]
large: [sence, lift, binary_relevance, llsf, lightgbm, ensemble, mlp]
noise: [lift, llsf]
text: [loo_stack, ensemble]
