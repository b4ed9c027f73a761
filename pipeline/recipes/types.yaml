# The default, whose backbone simulations have taught. docs/recipes.md gives the reasons, and
# docs/research.md explains each key.
preprocessing: {recipe: types}

network:
  stamp: {side: 64}
  width: 32
  backbone_width: 16
  code_dim: 4
  codebook: 16
  learn_projection: true
  views: 4
  view_side: 64
  optics: {fine_sigma: 0.5, broad_sigma: 2, unit: 0.05, floor: 0.03, with_brightness: true}

  # These three are taught by "vqtrain teach". Training takes them, with their weights, from --start.
  numbers: [seeing, seeing_known, signal_to_noise, stretched, sky_tone]
  backbone:
    initialiser: he
    layers:
    - {name: told1, type: dense, from: numbers, channels: 2*backbone_width, activation: relu}
    - {name: told2, type: dense, channels: 4*backbone_width}
    - {name: down1, type: conv, from: input, channels: backbone_width, kernel: 4, stride: 2, activation: relu}
    - {name: down2, type: conv, channels: 2*backbone_width, kernel: 4, stride: 2, activation: relu}
    - {name: mix2, type: conv, channels: 3*backbone_width, kernel: 3, activation: relu}
    - {name: down3, type: conv, channels: 4*backbone_width, kernel: 4, stride: 2}
    - {name: norm3, type: batch_norm}
    - {name: informed, type: add, from: [norm3, told2], activation: relu}
    - {name: mix3, type: conv, channels: 4*backbone_width, kernel: 3, activation: relu}
    - {name: mix3b, type: conv, channels: 4*backbone_width, kernel: 3}
    - {name: sum3, type: add, from: [mix3b, informed], activation: relu}
    - {name: down4, type: conv, channels: 6*backbone_width, kernel: 4, stride: 2}
    - {name: norm4, type: batch_norm, activation: relu}
    - {name: whole, type: dense, channels: 16*backbone_width, activation: relu}
    - {name: reminded, type: concatenate, from: [whole, told1]}
    - {name: features, type: dense, channels: 12*backbone_width, activation: relu}
    - {name: views, type: mean_of_views}
  predictor:
    layers:
    - {name: traits, type: dense, channels: outputs}
  novelty:
    layers:
    - {name: whitening, type: dense, channels: 12*backbone_width}
  outputs: [p_late, p_edge_on, p_bar, p_ring, p_merger, p_disturbed, p_spiral, p_irregular, disc,
            p_dust_lane, stage, bulge, flattening, open_arms, p_artefact, p_unclear, p_featured,
            p_clumpy, log_resolution, log_depth]

  # Only for images of several bands.
  colour:
    layers:
    - {name: rings, type: rings, count: 5}
    - {name: projection, type: dense, side: 8, channels: code_dim}

  encoder:
    initialiser: he
    layers:
    - {name: projection, type: dense, side: 8, channels: code_dim, learns: learn_projection}
    - {name: coloured, type: add, from: [projection, colour], when: has_colour}
    - {name: normalise, type: normalise}

  quantiser: {type: nearest, start: corners}

  # Every position of the code describes the whole galaxy.
  decoder:
    layers:
    - {name: map, type: dense, side: 4, channels: width/2, activation: relu}
    - {name: up1, type: transposed_conv, channels: width/2, kernel: 4, stride: 2, activation: relu}
    - {name: up2, type: transposed_conv, channels: bands, kernel: side/8, stride: side/8}

  # The contrastive loss compares the codes themselves.
  head:
    layers:
    - {name: normalise, type: normalise}

training:
  steps: 400
  batch: 48
  shrink_batch: true
  learning_rate: 1.0e-3
  cosine: true
  validation: 0.1
  keep_last: true  # The rate ends at zero.
  commitment: 0.25
  reconstruction_weight: 1
  pair_weight: 1
  pair_temperature: 0.2
  augmentation: {zoom: 0.1, shear: 0.1, shift: 0.02, tone: 0.5, gain: 0.15, offset: 0.02,
                 noise: 0.02, tilt: 0.15}

  losses:
  - {type: squared_error, weight: reconstruction_weight}
  - {type: contrastive, weight: pair_weight, temperature: pair_temperature}

# What --without NAME changes.
ingredients:
  adapting: {network: {learn_projection: false}}
  decoder: {training: {reconstruction_weight: 0}}
  pairs: {training: {pair_weight: 0}}
