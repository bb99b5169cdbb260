"""Every tuned constant that finding the noise uses.

Each was set by judgement or on the tuning kinds of `benchmarks/ordinary.py`. Any other number in
this package is derived where it stands, is a simple multiple of one of these, or only bounds the
time, the memory or a rounding error.
"""

# Tests. An estimate is significant beyond this many standard errors, and so is a coefficient.
Z_CRITICAL = 3.0
# No model is exact, so two variances within this factor are taken to agree.
TOLERANCE = 1.5
# The fewest degrees of freedom on which a test or an octave's variance may rest.
MIN_DOF = 16
# The fewest consecutive samples from which a variance is estimated.
MIN_SAMPLES = 8

# Robust variances: the wavelets, from the best at jumps to the best at oscillations,
WAVELETS = ("haar", "db2", "db4", "db10")
# and how many neighbouring coefficients must all be small.
NEIGHBOURS = 9
# Measured on white noise: the share of their degrees of freedom that clipping leaves to wavelets.
EFFICIENCY = 0.77

# White noise under a rough signal: the exponents α of the signal's power law,
EXPONENTS = (1, 1.5, 2, 3, 4, 5, 6, 8)
# the lag-one correlations of a signal that is AR(1) instead, where 1 is a random walk,
CORRELATIONS = (0.6, 0.7, 0.8, 0.9, 1)
# the largest ratio of the signal's power to the noise's at the Nyquist frequency,
MAX_SIGNAL_TO_NOISE = 1000.0
# the share of the frequencies, the lowest, where the law need not hold,
LOW_FREQUENCIES = 0.1
# and a factor on the estimate of σ², since too low a σ costs more than too high a one.
CALIBRATION = 1.1

# Coloured noise: the octaves from one of which its spectrum must be seen to level off,
PLATEAU_OCTAVES = (3, 4)
# and the factor by which the prior expects the slope of the log spectrum to fall each octave.
SLOPE_DECAY = 0.5

# Three samples lie on a line if their second difference is below this share of the median one.
COLLINEAR = 0.01
