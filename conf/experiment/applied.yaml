# The headline suite, of surveys, registers, molecules, species and intents: see docs/leaderboard.md.
# Its sets and folds never change, and no default or design may be chosen on it.
settings:
  cv.seed: 0  # whatever the models' seed
  cv.folds: 3
  cv.copies: together
  timeout: 600
  tuned_timeout: 3600
  memory_gib: 8
  accept_limits: true
blocks:
  - dataset: &sets [
      h1n1, nhanes, coil2000, stackoverflow, young_people, nonvoters, nmes, hiv_pi, bbs_birds,
      mirflickr, human_go, chemistry, cooking, sider, toxcast, nlupp_banking,
    ]
    algorithm: [
      sence, lift, liftace, llsf, mlsf, lplc, wrap, llrd, mlfe, ml2, reliab, rakel, clr, msvr,
      binary_relevance, classifier_chain, label_powerset, mlknn, kernel_ridge, loo_stack,
      loo_stack_forest, random_forest, forest_per_label, ecc, lightgbm, boomer, mlp, dela, clif,
      extra_trees, logistic, rbf_svm, ensemble,
      lightgbm_tuned, extra_trees_tuned, logistic_tuned, rbf_svm_tuned, mlp_tuned, mlknn_tuned,
      llsf_tuned, wrap_tuned, lift_tuned, sence_tuned,
    ]
  - dataset: *sets
    algorithm: lift
    algorithm.ratio: 0.4  # SENCE's
    admits_others: false
