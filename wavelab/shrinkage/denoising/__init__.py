"""The practical denoiser: `denoise`, its models of the noise, the mix and its bands."""
