# The LLRD paper's seven methods, and msvr as the control without label enrichment.
# The paper's list of 13 data sets is lost; these 13 are our choice.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [
      flags, cal500, emotions, birds, genbase, medical, llog, enron, image, scene, yeast, slashdot,
      arts,
    ]
    algorithm: [llrd, mlfe, ml2, reliab, rakel, clr, lift, msvr]
  - dataset: [flags, emotions]
    algorithm: llrd_tuned_rank
