# A reconstruction: see the class's docstring.
_target_: sence_bench.DELA
_title_: DELA
beta: 1.0e-3
noise: true
learning_rate: 1.0e-3
weight_decay: 1.0e-4
batch_size: 128
max_epochs: 200
patience: 20
validation_fraction: 0.1
device: cpu
