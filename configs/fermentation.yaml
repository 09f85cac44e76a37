# The experiment of Fang, Pan and Gu's Table 4 and Figures 5 and 6. Their batches are private, so
# it runs on six simulated ones (docs/simulation.md), and no figure is comparable with theirs.
title: Glutamic acid soft sensor, on simulated batches
protocol:
  trials: 20
  test: group            # five batches train and one tests, in rotation
  folds: 5               # one for each training batch
  scale_target: minmax   # the paper normalises the target too
datasets:
  - glutamic-acid
methods:
  Grid-TSVR:
    model: tsvr
    params: {kernel: rbf, gamma: 0.5, epsilon1: 0.2, epsilon2: 0.2}
    tuner: grid
    space:
      C1: &C {powers_of_two: [-6, 6]}
      C2: *C
  PSO-TSVR: &swarm
    model: tsvr
    params: {kernel: rbf, gamma: 0.5}
    tuner: {name: pso, population: 20, generations: 100}
    space:
      C1: *C
      C2: *C
      epsilon1: &epsilon [0.01, 0.03, 0.05, 0.07, 0.09, 0.11, 0.13, 0.15, 0.17, 0.19, 0.2]
      epsilon2: *epsilon
  CS-TSVR:
    <<: *swarm
    tuner: {name: cuckoo, population: 20, generations: 100}
  FOA-TSVR:
    <<: *swarm
    tuner: {name: foa, population: 20, generations: 100}
published: {paper: fang2019, tables: [4]}
report:
  figures: [errors, generations, trials, batches, time]
  notes:
    - The published figures are for the authors' own batches and computer.
