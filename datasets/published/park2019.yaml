# The experiment behind park2019.csv. A run that differs from it gets no verdict of agreement.
# docs/reproduction.md says which of these choices the paper states, and which are inferred.
citation: Park, Song, Yu and Kim 2019
setups:
  - tables: [4, 5, 9]
    protocol: {test: 0.2, valid: 0.2, scale: minmax, scale_target: none}
    datasets:
      abalone:
        target: rings
        rows: 4177
        inputs: [length, diameter, height, whole_weight, shucked_weight, viscera_weight,
                 shell_weight]
      auto-mpg:
        target: mpg
        rows: 392
        inputs: [cylinders, displacement, horsepower, weight, acceleration, model_year, origin]
      machine: {target: PRP, rows: 209, inputs: [MYCT, MMIN, MMAX, CACH, CHMIN, CHMAX]}
      triazines: {target: activity, rows: 186, inputs: 60}
    methods:
      OLS: {model: ols}
      MARS: {model: mars}
      SVR: {model: svr, params: {kernel: rbf}}
      PSR1: {model: psr1, restarts: 5}
      PSR2: {model: psr2, restarts: 5}
      PSR3: {model: psr3, restarts: 5}
    unstated:   # the paper leaves these open, so a config may choose them
      SVR: [tuner, space, scale_target]
      PSR1: &swarm [params.particles, params.iterations, params.inertia, params.own_pull,
                    params.swarm_pull, params.penalty]
      PSR2: *swarm
      PSR3: *swarm
