"""The practical denoiser: `denoise`, its models of the noise, the mix and its bands.

`denoise` takes these steps. ``estimates.estimate`` runs steps 2 to 5, so read it first.

1. Check the input, and sort the samples by position (``interface``, ``tables``, ``positions``).
2. With ``robust=True``, find the outliers, and treat them as missing (``outliers``, with the
   model of ``window_mixture``).
3. Unless σ is given, choose and fit a model of the noise (the subpackage ``noise``). The model
   gives a variance to each wavelet coefficient (``coefficients``).
4. Shrink the coefficients (``methods``). The default is the mix, which ``plain`` states and ``mix``
   computes quickly, with the boundary handling of ``ends``. The others are in ``classical``.
5. Fill in missing samples (``estimates``). At uneven positions, average with a spline (``uneven``).
6. Return the estimate with its warnings (``result``, ``notes``). The result computes a confidence
   band (``bands``) and the coefficients by level (``levels``) on request.

The noise is fitted before the signal, and never from the residuals of the estimate. ``batches`` and
``segments`` only organise the work on many signals and on long ones. ``images`` stands alone.
"""
