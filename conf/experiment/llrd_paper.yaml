# The LLRD paper's seven methods, and msvr as the control without label enrichment.
# The paper's list of 13 data sets is lost; these 13 are our choice. Nothing is inferred from its
# tables, so the protocol is the leaderboard's, and a store shared with core has most of the folds.
method_settings:
  lift: {algorithm.sigmoid: libsvm}  # as in LIFT's own program
blocks:
  - dataset: [
      flags, cal500, emotions, birds, genbase, medical, llog_raw, enron, image, scene, yeast,
      slashdot_raw, arts,
    ]
    algorithm: [llrd, mlfe, ml2, reliab, rakel, clr, lift, msvr]
  - dataset: [flags, emotions]
    algorithm: [llrd_tuned_rank, llrd_tuned, mlfe_tuned, ml2_tuned, reliab_tuned]
