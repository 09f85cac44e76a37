# Signomial beside PSR, MARS and the usual tools, on the splits of signomial.yaml.
title: Beyond PSR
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
  PSR1: {model: psr1, restarts: 5}
  PSR2: {model: psr2, restarts: 5}
  PSR3: {model: psr3, restarts: 5}
  Signomial: {model: signomial}
  # These give no formula. They show what a readable model costs in accuracy.
  Tuned SVR:
    model: sklearn.svm:SVR
    scale_target: standard
    tuner: grid
    space:
      C: [0.25, 1, 4, 16, 64]
      epsilon: [0.03, 0.1, 0.3]
      gamma: [0.03, 0.125, 0.5, 2, 8]
  Gaussian process:
    model: gaussian_process:GaussianProcess  # in the file beside this one
    scale: standard
    scale_target: standard
  Gradient boosting: {model: "sklearn.ensemble:HistGradientBoostingRegressor"}
  Extra trees: {model: "sklearn.ensemble:ExtraTreesRegressor"}

report:
  excess: true
  formulas: true
  notes:
    - >-
      PSR and the tuned SVR also use the validation rows, to choose a run or their settings. The
      other methods see the training rows only.
