# Entries whose committed rows are of earlier defaults, by study. `make verify-results` skips them
# and names them. Take an entry out when it has been refitted.
large: [sence, lift, binary_relevance, llsf, lightgbm, ensemble, mlp, loo_stack, loo_stack_forest]
