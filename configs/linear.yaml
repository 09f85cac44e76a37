# Table 2 of Fang, Pan and Gu 2019. docs/reproduction.md says which choices are inferred.
title: Linear case
seed: 0
protocol: {trials: 20, test: 0.5, folds: 5, scale: minmax}
metrics: [rmse, aae]

datasets:
  - name: slump
    inputs: [cement, slag, fly_ash, water, superplasticizer, coarse_aggregate, fine_aggregate,
             slump, flow]
  - name: auto-mpg
    target: origin
    inputs: [mpg, cylinders, displacement, horsepower, weight, acceleration, model_year]
  - boston
  - {name: energy, inputs: [X1, X2, X3, X4, X5, X6, X7, X8, Y1], optional: true}
  - airfoil
  - abalone
  - {name: page-blocks, optional: true}

methods:
  Grid-SVR:
    model: svr
    params: &kernel {kernel: linear}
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

published: {paper: fang2019, tables: [2]}
report:
  notes:
    - >-
      The paper names no targets, and its errors fit the last column of each file, so that column
      is the target here: Auto-MPG predicts the origin code and Page Blocks the class code, while
      Slump and Energy have their other outputs among the inputs. As the targets were chosen to
      fit, an error of the same size is not independent evidence.
