# Fig. 3 of the SENCE paper. Run it on an idle machine and with a store of its own:
# a shared store would serve times that were taken beside other fits.
defaults: [sence_paper, _self_]
settings:
  n_jobs: 1
blocks:
  - dataset: [emotions, enron, image, corel5k, nus_wide_c]
    algorithm: [sence, lift, liftace, llsf, mlsf, lplc, wrap]
