# The VQ-VAE of Cheng et al. 2021. docs/research.md explains each key.
preprocessing: {recipe: paper, clip_sigma: 1}

network:
  stamp: {side: 64}
  width: 128
  residual_width: 32
  residual_blocks: 2
  code_dim: 64
  codebook: 16

  encoder:
    layers:
    - {name: down1, type: conv, channels: width/2, kernel: 4, stride: 2, activation: relu}
    - {name: down2, type: conv, channels: width, kernel: 4, stride: 2, activation: relu}
    - {name: down3, type: conv, channels: width, kernel: 4, stride: 2, activation: relu}
    - {name: mix, type: conv, channels: width, kernel: 3}
    - &residual_stack
      repeat: residual_blocks
      layers:
      - {name: "open#", type: relu}
      - {name: "residual#a", type: conv, channels: residual_width, kernel: 3, activation: relu}
      - {name: "residual#b", type: conv, channels: width, kernel: 1}
      - {name: "sum#", type: add, from: [-1, -4]}
    - {name: close, type: relu}
    - {name: latent, type: conv, channels: code_dim, kernel: 1}

  quantiser: {type: nearest}

  decoder:
    layers:
    - {name: mix, type: conv, channels: width, kernel: 3}
    - *residual_stack
    - {name: close, type: relu}
    - {name: up1, type: transposed_conv, channels: width, kernel: 4, stride: 2, activation: relu}
    - {name: up2, type: transposed_conv, channels: width/2, kernel: 4, stride: 2, activation: relu}
    - {name: up3, type: transposed_conv, channels: bands, kernel: 4, stride: 2}

training:
  steps: 6000
  batch: 32
  learning_rate: 3.0e-4
  validation: 0.1
  commitment: 0.25
  ema: false
  lambda: 0.1
  silhouette_start: 1000
  silhouette_gradient: false
  temperature: 1

  losses:
  - {type: squared_error, weight: reconstruction_weight}
  - {type: silhouette, weight: lambda, start: silhouette_start, gradient: silhouette_gradient,
     temperature: temperature}
