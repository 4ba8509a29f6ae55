_target_: sence_bench.MLP
_title_: MLP
learning_rate: 1.0e-3
weight_decay: 1.0e-4
batch_size: 128
max_epochs: 200
patience: 20
validation_fraction: 0.1
device: cpu
layers: null # DELA's network; or widths, such as [128,128]
