dataset:
  name: songs
  standing: user
  in_memory: e47b747656b4c3122030
algorithm:
  _instance_: KernelRidge()
seed: 0
cv:
  seed: 0
  folds: 2
  repeats: 1
  shuffle: true
  stratified: false
  first_folds: null
scaling: minmax
metrics:
  ties: strict
noise:
  kind: none
  level: null
output: out
store: out/records
timeout: null
memory_gib: null
accept_limits: false
---
dataset:
  name: songs
  standing: user
  in_memory: e47b747656b4c3122030
algorithm:
  _target_: sence_bench.MLkNN
  n_neighbors: 10
  smoothing: 1.0
seed: 0
cv:
  seed: 0
  folds: 2
  repeats: 1
  shuffle: true
  stratified: false
  first_folds: null
scaling: minmax
metrics:
  ties: strict
noise:
  kind: none
  level: null
output: out
store: out/records
timeout: null
memory_gib: null
accept_limits: false
---
dataset:
  name: headless
  standing: user
  in_memory: 5bd6d02d71ef637c671c
algorithm:
  _instance_: KernelRidge()
seed: 0
cv:
  seed: 0
  folds: 2
  repeats: 1
  shuffle: true
  stratified: false
  first_folds: null
scaling: minmax
metrics:
  ties: strict
noise:
  kind: none
  level: null
output: out
store: out/records
timeout: null
memory_gib: null
accept_limits: false
---
dataset:
  name: headless
  standing: user
  in_memory: 5bd6d02d71ef637c671c
algorithm:
  _target_: sence_bench.MLkNN
  n_neighbors: 10
  smoothing: 1.0
seed: 0
cv:
  seed: 0
  folds: 2
  repeats: 1
  shuffle: true
  stratified: false
  first_folds: null
scaling: minmax
metrics:
  ties: strict
noise:
  kind: none
  level: null
output: out
store: out/records
timeout: null
memory_gib: null
accept_limits: false
