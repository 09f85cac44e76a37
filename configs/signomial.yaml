# Tables 4 to 9 of Park, Song, Yu and Kim 2019. docs/formulas.md says which choices are inferred.
title: Signomial regression
seed: 0
protocol: {trials: 10, test: 0.2, valid: 0.2, scale: minmax}
metrics: [mse]

datasets:
  - name: abalone
    inputs: [length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight]
  - auto-mpg
  - machine
  - {name: triazines, optional: true}

methods:
  OLS: {model: ols}
  MARS: {model: mars}
  SVR:
    model: svr
    params: {kernel: rbf}
    scale_target: standard  # so that one grid suits all four targets
    tuner: grid
    space:
      C: [0.25, 1, 4, 16, 64]
      epsilon: [0.03, 0.1, 0.3]
      gamma: [0.03, 0.1, 0.3, 1, 3]
  PSR1: {model: psr1, restarts: 5}
  PSR2: {model: psr2, restarts: 5}
  PSR3: {model: psr3, restarts: 5}

published: {paper: park2019, tables: [4, 5, 9]}
report:
  parts: [train, valid, test]
  excess: true
  formulas: true
  notes:
    - >-
      The share of zero exponents counts each trial's chosen model; the paper counts all five runs.
    - >-
      The swarm settings were calibrated on the paper's training errors and shares of zero
      exponents, so a match in those is not independent evidence.
