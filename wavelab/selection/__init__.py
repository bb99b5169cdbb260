"""Bayesian variable selection in multivariate regression, for any design matrix."""

from wavelab.selection.autoregressive import AR1Estimate, ar1, ar1_log_likelihood, empirical_bayes
from wavelab.selection.collinearity import CollinearityWarning
from wavelab.selection.diagnostics import ConvergenceWarning, Diagnostics, rhat_and_ess
from wavelab.selection.gibbs import sweep
from wavelab.selection.latent import truncated_normal
from wavelab.selection.metropolis import Step, metropolis_step, propose
from wavelab.selection.posterior import (
    ExactPosterior,
    Models,
    Posterior,
    SampledPosterior,
    enumerate_models,
)
from wavelab.selection.prediction import Fit
from wavelab.selection.priors import Bernoulli, BetaBinomial, Prior, Related
from wavelab.selection.probit import ProbitSampler, sample_probit
from wavelab.selection.probit_posterior import ProbitPosterior
from wavelab.selection.problem import Problem
from wavelab.selection.sampler import Sampler, sample_models
from wavelab.selection.search import Search
from wavelab.selection.slabs import Covariance, DiagonalGPrior, GPrior, Independent, Slab
from wavelab.selection.trace import Trace

__all__ = [
    "AR1Estimate", "Bernoulli", "BetaBinomial", "CollinearityWarning", "ConvergenceWarning",
    "Covariance", "Diagnostics", "DiagonalGPrior", "ExactPosterior", "Fit", "GPrior", "Independent",
    "Models", "Posterior", "Prior", "ProbitPosterior", "ProbitSampler", "Problem", "Related",
    "SampledPosterior", "Sampler", "Search", "Slab", "Step", "Trace", "ar1", "ar1_log_likelihood",
    "empirical_bayes", "enumerate_models", "metropolis_step", "propose", "rhat_and_ess",
    "sample_models", "sample_probit", "sweep", "truncated_normal",
]  # fmt: skip
