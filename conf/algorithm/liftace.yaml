_target_: sence_bench.LIFTACE
_title_: LIFTACE
ratio: 0.1
gamma: 10.0
