# The paper's network with finite scalar quantisation (Mentzer et al. 2023). A latent is two numbers,
# and each is rounded to one of four levels. That makes 16 codes, with no codebook to learn.
base: paper

network:
  code_dim: 2
  quantiser: {type: fsq, levels: [4, 4]}
