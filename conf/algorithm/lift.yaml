_target_: sence_bench.LIFT
ratio: 0.1
