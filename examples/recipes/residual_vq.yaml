# The paper's network with residual vector quantisation (Zeghidour et al. 2021). A second codebook
# rounds what the first left, so a galaxy's code has 128 positions in place of 64.
base: paper

network:
  quantiser: {type: residual, stages: 2}

training:
  ema: true     # Each vector follows the running mean of its latents,
  revive: true  # and one that a batch leaves unused moves onto a latent.
