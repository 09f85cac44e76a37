# Every tuner at 200 evaluations, on the paper's space and on one with the kernel's width and the
# ridge too. The exhaustive searches give the optimum that regret is measured from.
title: Tuners at equal budgets
seed: 0
protocol: {trials: 10, test: 0.5, folds: 5, scale: minmax}
metrics: [rmse]
datasets: [slump, machine, auto-mpg, boston]

methods:
  No tuning: {model: tsvr}
  Exhaustive: &paper
    model: tsvr
    tuner: grid
    space: &papers_space
      C1: &C {powers_of_two: [-6, 6]}
      C2: *C
      epsilon1: &epsilon [0.01, 0.03, 0.05, 0.07, 0.09, 0.11, 0.13, 0.15, 0.17, 0.19, 0.2]
      epsilon2: *epsilon
  Random: {<<: *paper, tuner: &random {name: random, evaluations: 200}}
  PSO: {<<: *paper, tuner: &pso {name: pso, evaluations: 200}}
  Cuckoo: {<<: *paper, tuner: &cuckoo {name: cuckoo, evaluations: 200}}
  FOA: {<<: *paper, tuner: &foa {name: foa, evaluations: 200}}
  FOA+: {<<: *paper, tuner: &foa_plus {name: foa-plus, evaluations: 200}}

  Exhaustive, wide: &wide
    <<: *paper
    space:
      <<: *papers_space
      epsilon1: &few [0.01, 0.1, 0.2]
      epsilon2: *few
      gamma: {powers_of_two: [-6, 4]}
      ridge: {low: 1e-7, high: 1, log: true, steps: 8}
  Random, wide: {<<: *wide, tuner: *random}
  PSO, wide: {<<: *wide, tuner: *pso}
  Cuckoo, wide: {<<: *wide, tuner: *cuckoo}
  FOA, wide: {<<: *wide, tuner: *foa}
  FOA+, wide: {<<: *wide, tuner: *foa_plus}
