# The paper's network with short vectors of unit length (Yu et al. 2022), whose gradient reaches the
# encoder by the rotation trick (Fifty et al. 2024).
base: paper

network:
  code_dim: 8
  quantiser: {type: nearest, distance: cosine, gradient: rotation}

training:
  ema: true
  revive: true
