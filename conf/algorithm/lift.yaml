_target_: sence_bench.LIFT
_title_: LIFT
ratio: 0.1
