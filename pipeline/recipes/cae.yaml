# The convolutional autoencoder that Cheng et al. 2021 compare with. It has no quantiser, and so
# makes no codes. docs/research.md explains each key.
preprocessing: {recipe: paper, clip_sigma: 1}

network:
  stamp: {side: 64}
  width: 128

  encoder:
    initialiser: keras
    layers:
    - {name: conv1, type: conv, channels: width, kernel: 8, activation: relu}
    - {name: pool1, type: max_pool}
    - {name: conv2, type: conv, channels: width/2, kernel: 7, activation: relu}
    - {name: pool2, type: max_pool}
    - {name: conv3, type: conv, channels: width/4, kernel: 3, activation: relu}
    - {name: pool3, type: max_pool}
    - {name: conv4, type: conv, channels: width/8, kernel: 3, activation: relu}
    - {name: pool4, type: max_pool}
    - {name: conv5, type: conv, channels: width/16, kernel: 3, activation: relu}
    - {name: pool5, type: max_pool}
    - {name: dense1, type: dense, channels: 64, activation: relu}
    - {name: dense2, type: dense, channels: 32, activation: relu}
    - {name: latent, type: dense, channels: 24}

  decoder:
    initialiser: keras
    layers:
    - {name: dense2, type: dense, channels: 32, activation: relu}
    - {name: dense1, type: dense, channels: 64, activation: relu}
    - {name: map, type: dense, side: side/32, channels: width/16, activation: relu}
    - {name: upsample5, type: upsample}
    - {name: conv5, type: conv, channels: width/8, kernel: 3, activation: relu}
    - {name: upsample4, type: upsample}
    - {name: conv4, type: conv, channels: width/4, kernel: 3, activation: relu}
    - {name: upsample3, type: upsample}
    - {name: conv3, type: conv, channels: width/2, kernel: 3, activation: relu}
    - {name: upsample2, type: upsample}
    - {name: conv2, type: conv, channels: width, kernel: 7, activation: relu}
    - {name: upsample1, type: upsample}
    # At stride 1 this is a convolution with its kernel rotated, and it is faster to one channel.
    - {name: conv1, type: transposed_conv, channels: bands, kernel: 8}

training:
  steps: 6000
  batch: 32
  learning_rate: 1.0e-3
  validation: 0.1

  losses:
  - {type: cross_entropy, weight: reconstruction_weight}
