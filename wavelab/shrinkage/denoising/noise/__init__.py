"""How `denoise` finds the noise, when σ is not given.

The tool throughout is the *robust variance* (``variances``): the mean square of a transform's
coefficients, after sigma clipping has removed those that hold signal. Signal can only add power, so
the lowest robust variance among several wavelets and short-time Fourier transforms is used. A test
compares two such variances, and is significant at three standard errors.

``estimation.fit_noise`` takes steps 1 and 2, and ``choice.choose_model`` steps 3 to 5. Missing
samples have been dropped before, and the gaps closed up.

1. **Poisson** (``poisson``). If the samples are non-negative whole numbers whose variance matches
   their mean, each count estimates its own variance, and no other model is tried.
2. **Noiseless samples** (``samples``). Stretches on a straight line, as from padding, clipping or
   interpolation, are left out. If fewer than 8 samples remain, σ is 0 and nothing is removed.
3. **Heteroscedastic** (``heteroscedastic``). The local power of the finest details is smoothed into
   a variance profile. The test passes if the profile changes, the second octave changes by the same
   factor, and the noisier part has at least 128 samples and is no texture by the tests of step 4.
   An adopted profile is divided out.
4. **Coloured** (``coloured``). The test passes if the variance rises over the three finest octaves
   and then levels off, which that of a rough signal does not. The model has a variance per octave.
5. **White** (``white``), unless the noise is coloured. If the three finest octaves show a flat
   spectrum, σ² is the robust variance. Otherwise the signal may have raised that variance, so σ²
   comes from Whittle's likelihood for white noise plus a power law. The robust variance is then
   reported as an upper bound.

Steps 3 and 4 need 128 samples, and both may apply. To erase signal is worse than to leave noise. So
either model is adopted only if its test passes **and** the signal's variance, estimated as the
data's less the noise's, exceeds the noise's. Otherwise a note names the option ``noise=``, which
imposes a model without either condition. The classical methods try no model unasked, and in step 5
take the larger of the two variances. ``constants`` holds every tuned number.
"""
