// The outlined galaxy, large, from its own pixels, beside what its fitted profile leaves.
const closeUp = {
  /** By row, the answers for it and for those that come next. */
  ready: new Map(),
  galaxy: null,
  /** Over that which frames each galaxy, and from the image's middle in its pixels. */
  zoom: 1,
  shift: [0, 0],
};
const AHEAD = 3;

function openCloseUp(open) {
  element('close-up').hidden = !open;
  return showCloseUp();
}

async function showCloseUp() {
  if (element('close-up').hidden) {
    return;
  }
  const {rows, cursor} = gallery;
  const row = rows[cursor];
  const wanted =
      [...rows.slice(cursor, cursor + 1 + AHEAD), ...rows.slice(Math.max(cursor - 1, 0), cursor)];
  const load = (own) =>
      askNumbers('close_up', {rows: [own]}, Float32Array)
          .then((found) => ({...found, row: own}), (error) => ({error, row: own}));
  closeUp.ready = new Map(wanted.map((own) => [own, closeUp.ready.get(own) ?? load(own)]));
  if (closeUp.galaxy?.row === row) {
    return;
  }
  // The last galaxy must not stay on view while a key would label this one.
  Object.assign(closeUp, {galaxy: null, shift: [0, 0]});
  drawCloseUp();
  const galaxy = await closeUp.ready.get(row);
  if (row === gallery.rows[gallery.cursor]) {
    closeUp.galaxy = galaxy ?? null;
    drawCloseUp();
  }
}

/** From light to a grey level between 0 and 1, for the image and for the residual. */
function tonesOf({linear, sigma, peak}) {
  const top = Math.max(1.15 * peak, 5 * sigma) / 2 ** element('brightness').value;
  const soft = (linear ? Math.max(4 * sigma, 0.02 * peak) : peak) / 3 ** element('stretch').value;
  const reach = Math.asinh(Math.max(0.15 * top, 4 * sigma) / soft);
  const white = Math.asinh((top + sigma) / soft);
  return [
    (x) => Math.asinh((x + sigma) / soft) / white, (x) => (1 + Math.asinh(x / soft) / reach) / 2
  ];
}

function pictureOf(numbers, {width, height, planes}, tone) {
  const picture = new ImageData(width, height);
  for (let i = 0; i < width * height; ++i) {
    for (let channel = 0; channel < 3; ++channel) {
      picture.data[4 * i + channel] = 255 * tone(numbers[channel % planes * width * height + i]);
    }
    picture.data[4 * i + 3] = 255;
  }
  const surface = new OffscreenCanvas(width, height);
  surface.getContext('2d').putImageData(picture, 0, 0);
  return surface;
}

/** The image's pixels across a view. */
function fieldOf({image, radius}) {
  const whole = Math.max(image.width, image.height);
  return Math.min(whole, Math.max(12 * (radius ?? whole), 64)) / closeUp.zoom;
}

function drawCloseUp() {
  element('less-fit').hidden = !element('residual').checked;
  const {galaxy, shift} = closeUp;
  ['own-pixels', 'less-fit'].map(element).forEach((view, isResidual) => {
    [view.width, view.height] = [view.clientWidth, view.clientHeight];
    const context = view.getContext('2d');
    Object.assign(
        context,
        {font: '14px sans-serif', fillStyle: '#ffd54a', strokeStyle: '#ffd54a', lineWidth: 2});
    const place = galaxy?.[isResidual ? 'residual' : 'image'];
    if (!place) {
      context.fillText(galaxy?.error?.message ?? (galaxy ? 'No profile was fitted.' : ''), 12, 24);
      return;
    }
    const {image, numbers} = galaxy;
    const [scale, up] =
        [Math.min(view.width, view.height) / fieldOf(galaxy), galaxy.top_down ? 1 : -1];
    const own = numbers.subarray(isResidual * image.width * image.height * image.planes);
    context.setTransform(scale, 0, 0, up * scale, view.width / 2, view.height / 2);
    context.translate(
        shift[0] - image.left - image.width / 2, shift[1] - image.top - image.height / 2);
    context.imageSmoothingEnabled = scale < 2;
    context.drawImage(
        pictureOf(own, place, tonesOf(galaxy)[isResidual]), place.left, place.top,
        place.width * place.scale, place.height * place.scale);
    context.resetTransform();
    Object.assign(context, {shadowColor: 'black', shadowBlur: 3});
    if (isResidual) {
      context.fillText('Less its Sérsic fit', 12, 24);
    } else {
      drawScaleBar(context, scale, galaxy.pixel_scale);
      drawCompass(context, galaxy.compass, up);
    }
  });
}

function strokeLine(context, ...points) {
  context.beginPath();
  points.forEach((point) => context.lineTo(...point));
  context.stroke();
}

function drawScaleBar(context, scale, arcseconds) {
  const most = context.canvas.width / 4 / scale * (arcseconds ?? 1);
  const decade = 10 ** Math.floor(Math.log10(most));
  const length = Number(([5, 2, 1].find((x) => x * decade <= most) * decade).toPrecision(1));
  const y = context.canvas.height - 16;
  strokeLine(context, [16, y], [16 + length / (arcseconds ?? 1) * scale, y]);
  context.fillText(`${length}${arcseconds ? '″' : ' pixels'}`, 16, y - 8);
}

function drawCompass(context, compass, up) {
  const [x, y] = [context.canvas.width - 64, context.canvas.height - 64];
  Object.assign(context, {textAlign: 'center', textBaseline: 'middle'});
  for (const [name, [dx, dy]] of Object.entries(compass ?? {})) {
    const at = (length) =>
        [x + length * dx / Math.hypot(dx, dy), y + up * length * dy / Math.hypot(dx, dy)];
    strokeLine(context, at(0), at(38));
    context.fillText(name, ...at(50));
  }
}

function zoomCloseUp(factor) {
  closeUp.zoom = Math.max(Math.min(closeUp.zoom * factor, 32), 1 / 16);
  drawCloseUp();
}

function watchCloseUp() {
  ['stretch', 'brightness', 'residual'].forEach((id) => element(id).oninput = drawCloseUp);
  element('to-map').onclick = () => openCloseUp(false);
  element('reset').onclick = () => {
    element('stretch').value = element('brightness').value = 0;
    Object.assign(closeUp, {zoom: 1, shift: [0, 0]});
    drawCloseUp();
  };
  element('views').addEventListener('wheel', (event) => {
    event.preventDefault();
    zoomCloseUp(zoomOf(event));
  }, {passive: false});
  element('views').onpointermove = ({buttons, movementX, movementY, target}) => {
    const {galaxy, shift} = closeUp;
    if (buttons && galaxy?.image) {
      const step = fieldOf(galaxy) / Math.min(target.clientWidth, target.clientHeight);
      closeUp.shift =
          [shift[0] + step * movementX, shift[1] + (galaxy.top_down ? step : -step) * movementY];
      drawCloseUp();
    }
  };
  new ResizeObserver(drawCloseUp).observe(element('views'));
}
