# The experiments behind fang2019.csv. A run that differs from them gets no verdict of agreement.
# docs/reproduction.md says which of these choices the paper states, and which are inferred.
citation: Fang, Pan and Gu 2019
setups:
  - tables: [2]
    protocol: &halves {test: 0.5, folds: 5, scale: minmax, scale_target: none}
    datasets: &uci
      slump:
        target: strength
        rows: 103
        inputs: [cement, slag, fly_ash, water, superplasticizer, coarse_aggregate, fine_aggregate,
                 slump, flow]
      auto-mpg:
        target: origin
        rows: 392
        inputs: [mpg, cylinders, displacement, horsepower, weight, acceleration, model_year]
      boston:
        target: MEDV
        rows: 506
        inputs: [CRIM, ZN, INDUS, CHAS, NOX, RM, AGE, DIS, RAD, TAX, PTRATIO, B, LSTAT]
      energy: {target: Y2, rows: 768, inputs: [X1, X2, X3, X4, X5, X6, X7, X8, Y1]}
      airfoil:
        target: sound_level
        rows: 1503
        inputs: [frequency, angle, chord, velocity, thickness]
      abalone:
        target: rings
        rows: 4177
        inputs: [sex=F, sex=I, sex=M, length, diameter, height, whole_weight, shucked_weight,
                 viscera_weight, shell_weight]
      page-blocks:
        target: class
        rows: 5473
        inputs: [height, length, area, eccen, p_black, p_and, mean_tr, blackpix, blackand, wb_trans]
    methods:
      Grid-SVR: &svr
        model: svr
        params: &linear {kernel: linear}
        tuner: grid
        space:
          C: &C {powers_of_two: [-6, 6]}
          epsilon: &epsilon [0.01, 0.03, 0.05, 0.07, 0.09, 0.11, 0.13, 0.15, 0.17, 0.19, 0.2]
      Grid-TSVR: &grid
        model: tsvr
        params: {<<: *linear, epsilon1: 0.2, epsilon2: 0.2}
        tuner: grid
        space: {C1: *C, C2: *C}
      PSO-TSVR: &pso
        model: tsvr
        params: *linear
        tuner: {name: pso, population: 20, generations: 100}
        space: {C1: *C, C2: *C, epsilon1: *epsilon, epsilon2: *epsilon}
      CS-TSVR: &cuckoo {<<: *pso, tuner: {name: cuckoo, population: 20, generations: 100}}
      FOA-TSVR: &foa {<<: *pso, tuner: {name: foa, population: 20, generations: 100}}

  - tables: [3]
    protocol: *halves
    datasets: *uci
    methods: &kernel
      Grid-SVR: {<<: *svr, params: &rbf {kernel: rbf, gamma: 0.5}}
      Grid-TSVR: {<<: *grid, params: {<<: *rbf, epsilon1: 0.2, epsilon2: 0.2}}
      PSO-TSVR: {<<: *pso, params: *rbf}
      CS-TSVR: {<<: *cuckoo, params: *rbf}
      FOA-TSVR: {<<: *foa, params: *rbf}

  - tables: [4]
    protocol: {test: group, folds: 5, scale: minmax, scale_target: minmax}
    datasets: {}
    methods: *kernel
