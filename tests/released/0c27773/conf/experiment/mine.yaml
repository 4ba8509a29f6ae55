settings: {metrics.ties: matlab, stability: true, cv.seed: 1}
method_settings:
  bayes: {scaling: standard}
blocks:
  - {dataset: few, algorithm: [bayes, my_knn, llsf], seed: [0, 1]}
  - {dataset: few, algorithm: lift, base_learner: my_tree, seed: [0, 1]}
