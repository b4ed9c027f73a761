# The paper's recipe with a block of self-attention on each side of the quantiser, as in VQGAN
# (Esser et al. 2021). Every position of the code can then depend on the whole galaxy.
base: paper

network:
  residual_blocks: 1

  encoder:
    layers:
    - {name: down1, type: conv, channels: width/2, kernel: 4, stride: 2, activation: relu}
    - {name: down2, type: conv, channels: width, kernel: 4, stride: 2, activation: relu}
    - {name: down3, type: conv, channels: width, kernel: 4, stride: 2}
    - &blocks
      repeat: residual_blocks
      layers:
      - {name: "norm#a", type: group_norm, groups: 8, activation: silu}
      - {name: "narrow#", type: conv, channels: residual_width, kernel: 3, activation: gelu}
      - {name: "wide#", type: conv, channels: width, kernel: 3}
      - {name: "local#", type: add, from: [-1, -4]}
      - {name: "norm#b", type: group_norm, groups: 8}
      - {name: "attend#", type: attention, heads: 4}
      - {name: "global#", type: add, from: ["attend#", "local#"]}
    - {name: latent, type: conv, channels: code_dim, kernel: 1}

  decoder:
    layers:
    - {name: mix, type: conv, channels: width, kernel: 3}
    - *blocks
    - {name: up1, type: transposed_conv, channels: width, kernel: 4, stride: 2, activation: relu}
    - {name: up2, type: transposed_conv, channels: width/2, kernel: 4, stride: 2, activation: relu}
    - {name: up3, type: transposed_conv, channels: bands, kernel: 4, stride: 2}

training:
  weight_decay: 0.01
  revive: true
