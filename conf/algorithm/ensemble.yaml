_target_: sence_bench.Ensemble
_title_: Ensemble
members: null  # the default ones: see docs/our-methods.md
