"""The names of the kernels. The command line lists them in its help, so this imports no numerical library."""

GAUSSIAN = "gaussian"
EXPONENTIAL = "exponential"
BISQUARE = "bisquare"
TRICUBE = "tricube"
TRIANGULAR = "triangular"
EPANECHNIKOV = "epanechnikov"
UNIFORM = "uniform"

KERNEL_NAMES = (GAUSSIAN, EXPONENTIAL, BISQUARE, TRICUBE, TRIANGULAR, EPANECHNIKOV, UNIFORM)
