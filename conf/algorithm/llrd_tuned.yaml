# The ranks of llrd_tuned_rank, each with the 60 penalties of mlfe_tuned.
defaults: [llrd_tuned_rank, _self_]
_title_: LLRD tuned

tuning:
  grid:
    fit_penalty: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    sign_penalty: [1, 10, 15]
    count_penalty: [1, 10]
