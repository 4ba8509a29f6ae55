_target_: sence_bench.LIFTACE
ratio: 0.1
gamma: 10.0
