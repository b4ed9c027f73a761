# Learns from your galaxies alone. docs/recipes.md gives the reasons, and docs/research.md explains
# each key.
preprocessing: {recipe: contrast}

network:
  stamp: {side: 64}
  width: 64
  code_dim: 4
  codebook: 16
  learn_projection: false
  views: 8
  view_side: 32
  optics: {field: 0.8, fine_sigma: 0.6, broad_sigma: 1.6, unit: 0.05, floor: 0.03}

  encoder:
    initialiser: he
    layers:
    - {name: down1, type: conv, channels: width/2, kernel: 4, stride: 2, activation: relu}
    - {name: down2, type: conv, channels: width, kernel: 4, stride: 2, activation: relu}
    - {name: mix, type: conv, channels: width, kernel: 3, activation: relu}
    - {name: rings, type: rings, count: 3}
    # A random projection keeps the angles between features, which one that learns would distort.
    - {name: projection, type: dense, side: 8, channels: code_dim, learns: learn_projection}
    - {name: centre, type: centre}
    - {name: normalise, type: normalise}

  quantiser: {type: nearest, start: corners}

  # Every position of the code describes the whole galaxy.
  decoder:
    layers:
    - {name: map, type: dense, side: 4, channels: width/2, activation: relu}
    - {name: up1, type: transposed_conv, channels: width/2, kernel: 4, stride: 2, activation: relu}
    - {name: up2, type: transposed_conv, channels: bands, kernel: side/8, stride: side/8}

  head:
    layers:
    - {name: hidden, type: dense, channels: 256, activation: relu}
    - {name: point, type: dense, channels: 64}
    - {name: normalise, type: normalise}

training:
  steps: 1000
  batch: 96
  shrink_batch: true
  learning_rate: 2.0e-3
  cosine: true
  validation: 0.1
  keep_last: true  # The rate ends at zero.
  commitment: 0.25
  revive: true
  reconstruction_weight: 1
  pair_weight: 1
  pair_temperature: 0.1
  augmentation: {zoom: 0.2, shear: 0.55, shift: 0.03, companions: 1.3, tone: 1, gain: 0.3,
                 offset: 0.04, noise: 0.02}

  losses:
  - {type: squared_error, weight: reconstruction_weight}
  - {type: contrastive, weight: pair_weight, temperature: pair_temperature}

# What --without NAME changes.
ingredients:
  averaging: {network: {views: 1}}
  companions: {training: {augmentation: {companions: 0}}}
  contrast: {network: {optics: {contrast: false}}}
  deblending: {preprocessing: {deblend: false}}
  decoder: {training: {reconstruction_weight: 0}}
  fixed-projection: {network: {learn_projection: true}}
  noise: {training: {augmentation: {noise: 0}}}
  pairs: {training: {pair_weight: 0}}
  resizing: {preprocessing: {resize: false}}
  rounding: {preprocessing: {round: false}}
  stretch: {preprocessing: {stretch: false}}
  tones: {training: {augmentation: {tone: 0, gain: 0, offset: 0}}}
  warps: {training: {augmentation: {zoom: 0, shear: 0, shift: 0}}}
