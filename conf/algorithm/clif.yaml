# A reconstruction: see the class's docstring.
_target_: sence_bench.CLIF
_title_: CLIF
graph_weight: 1.0e-3  # λ
learning_rate: 1.0e-3
weight_decay: 1.0e-5
batch_size: 1000
max_epochs: 200
patience: 50
validation_fraction: 0.1
device: cpu
