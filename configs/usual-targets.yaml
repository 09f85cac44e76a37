# The comparison of nonlinear.yaml, on the columns that these data sets are usually given to predict.
# Page Blocks is left out: it is a classification set.
title: Nonlinear case, usual targets
seed: 0
protocol: {trials: 20, test: 0.5, folds: 5, scale: minmax}
metrics: [rmse, aae]

datasets: [slump, auto-mpg, boston, {name: energy, optional: true}, airfoil, abalone]

methods:
  Grid-SVR:
    model: svr
    params: &kernel {kernel: rbf, gamma: 0.5}
    tuner: grid
    space:
      C: &C {powers_of_two: [-6, 6]}
      epsilon: &epsilon [0.01, 0.03, 0.05, 0.07, 0.09, 0.11, 0.13, 0.15, 0.17, 0.19, 0.2]
  Grid-TSVR:
    model: tsvr
    params: {<<: *kernel, epsilon1: 0.2, epsilon2: 0.2}
    tuner: grid
    space: {C1: *C, C2: *C}
  PSO-TSVR: &swarm
    model: tsvr
    params: *kernel
    tuner: {name: pso, population: 20, generations: 100}
    space: {C1: *C, C2: *C, epsilon1: *epsilon, epsilon2: *epsilon}
  CS-TSVR:
    <<: *swarm
    tuner: {name: cuckoo, population: 20, generations: 100}
  FOA-TSVR:
    <<: *swarm
    tuner: {name: foa, population: 20, generations: 100}
