"""The tuners, by the names that configs use. Importing this loads none of them."""

TUNERS = {
    "cuckoo": "fooreg.tuning.cuckoo:Cuckoo",
    "foa": "fooreg.tuning.foa:FOA",
    "foa-plus": "fooreg.tuning.foa_plus:FOAPlus",
    "grid": "fooreg.tuning.grid:Grid",
    "pso": "fooreg.tuning.pso:PSO",
    "random": "fooreg.tuning.random:Random",
}
