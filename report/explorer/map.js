// The map: points, pictures, panning, zooming and the lasso.
const canvas = document.querySelector('canvas');
const map = {
  x: [],
  y: [],
  cluster: [],
  /** The place at the canvas's middle, and the pixels in a unit. */
  view: {x: 0, y: 0, scale: 1},
  /** Each row's place in `palette`, which has red, green and blue. */
  ink: [],
  palette: [],
  /** 1 for each row that the filters leave out. */
  hidden: [],
  chosen: null,
  shown: [],
  lasso: null,
};
const PICTURE = 56;

const across = (x) => canvas.width / 2 + (x - map.view.x) * map.view.scale;
const down = (y) => canvas.height / 2 - (y - map.view.y) * map.view.scale;

async function loadMap(name) {
  const {numbers} = await askNumbers('points', {map: name}, Float32Array);
  const count = numbers.length / 3;
  const [x, y, cluster] = [0, 1, 2].map((i) => numbers.subarray(i * count, (i + 1) * count));
  return {x, y, cluster};
}

function fitCanvas() {
  [canvas.width, canvas.height] =
      [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
  moved();
}

function showWholeMap() {
  fitCanvas();
  const [xs, ys] = [map.x, map.y].map(
      (all) => all.reduce(
          ([low, high], value) => value < low || value > high ?
              [Math.min(low, value), Math.max(high, value)] :
              [low, high],
          [Infinity, -Infinity]));
  const room = (pixels, [low, high]) => Math.max(pixels - PICTURE, 1) / (high - low || 1);
  map.view = {
    x: (xs[0] + xs[1]) / 2,
    y: (ys[0] + ys[1]) / 2,
    scale: Math.min(room(canvas.width, xs), room(canvas.height, ys))
  };
}

/** A million calls of the canvas would take seconds, so this sets the pixels itself. */
function drawPoints(context) {
  const {width, height} = canvas;
  const image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const inks = map.palette.map((parts) => parts.reduce((ink, part, j) => ink | part << 8 * j, 0));
  const size = map.x.length > 50000 ? 1 : map.x.length > 5000 ? 2 : 4;
  const plot = (row, alpha, side) => {
    const [left, top] =
        [Math.round(across(map.x[row]) - side / 2), Math.round(down(map.y[row]) - side / 2)];
    if (!map.hidden[row] && left >= 0 && top >= 0 && left + side <= width && top + side <= height) {
      for (let i = 0; i < side * side; ++i) {
        pixels[(top + (i / side | 0)) * width + left + i % side] = inks[map.ink[row]] | alpha << 24;
      }
    }
  };
  // A few values must not be lost under the many galaxies that have none.
  for (const known of [false, true]) {
    for (let row = 0; row < map.x.length; ++row) {
      if (map.ink[row] > 0 === known) {
        plot(row, map.chosen ? 90 : 220, size);
      }
    }
  }
  map.chosen?.forEach((row) => plot(row, 255, map.chosen.length > 2000 ? size : 6));
  context.putImageData(image, 0, 0);
}

let drawing = false;
function drawMap() {
  if (drawing) {
    return;
  }
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    const context = canvas.getContext('2d');
    drawPoints(context);
    for (const {row, image} of map.shown) {
      const square =
          [across(map.x[row]) - PICTURE / 2, down(map.y[row]) - PICTURE / 2, PICTURE, PICTURE];
      context.drawImage(image, ...square);
      context.strokeStyle = `rgb(${map.palette[map.ink[row]]})`;
      context.strokeRect(...square);
    }
    if (map.lasso) {
      context.strokeStyle = '#ffd54a';
      context.stroke(outlineOf(map.lasso));
    }
  });
}

function outlineOf(points) {
  const path = new Path2D();
  points.forEach(([x, y]) => path.lineTo(x, y));
  path.closePath();
  return path;
}

/** The galaxy nearest the middle of each cell of a grid that moves with the map. */
function rowsToPicture() {
  const cell = 1.5 * PICTURE / 2 ** (Math.floor(2 * Math.log2(map.view.scale)) / 2);
  const reach = (1 - PICTURE / map.view.scale / cell) / 2;
  const nearest = new Map();
  for (let row = 0; row < map.x.length; ++row) {
    const [u, v] = [map.x[row] / cell, map.y[row] / cell];
    const away = Math.max(Math.abs(u - Math.round(u)), Math.abs(v - Math.round(v)));
    const [left, top] = [across(map.x[row]), down(map.y[row])];
    if (!map.hidden[row] && away < reach && left > 0 && top > 0 && left < canvas.width &&
        top < canvas.height) {
      const key = Math.round(u) * 65536 + Math.round(v);
      if (!(nearest.get(key)?.away <= away)) {
        nearest.set(key, {row, away});
      }
    }
  }
  return [...nearest.values()].map(({row}) => row);
}

let picturing = 0;
function moved() {
  drawMap();
  clearTimeout(picturing);
  const own = picturing = setTimeout(
      reported(async () => {
        const rows = element('thumbnails').checked ? rowsToPicture() : [];
        const all = (await picturesOf(rows))
                        .map((src, i) => ({row: rows[i], src}))
                        .filter(({src}) => src)
                        .map(({row, src}) => ({row, image: Object.assign(new Image(), {src})}));
        await Promise.all(all.map(({image}) => image.decode()));
        if (own === picturing) {
          map.shown = all;
          drawMap();
        }
      }),
      150);
}

function highlight(rows) {
  map.chosen = rows.length < map.x.length ? rows : null;
  drawMap();
}

function rowsWhere(test) {
  const rows = [];
  for (let row = 0; row < map.x.length; ++row) {
    if (test(row)) {
      rows.push(row);
    }
  }
  return rows;
}

/** The outline is filled on a canvas of its own, so that each galaxy needs one look. */
function rowsInside(points) {
  const {width, height} = canvas;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.fill(outlineOf(points));
  const filled = context.getImageData(0, 0, width, height).data;
  return rowsWhere((row) => {
    const [left, top] = [Math.floor(across(map.x[row])), Math.floor(down(map.y[row]))];
    return !map.hidden[row] && left >= 0 && left < width &&
        filled[4 * (top * width + left) + 3] > 127;
  });
}

/** The galaxy whose picture is there, or else the nearest within a few pixels. */
function rowAt([left, top]) {
  const away = (row) =>
      Math.max(Math.abs(across(map.x[row]) - left), Math.abs(down(map.y[row]) - top));
  return map.shown.find(({row}) => away(row) < PICTURE / 2)?.row ??
      rowsWhere((row) => !map.hidden[row] && away(row) < 10).sort((a, b) => away(a) - away(b))[0];
}

const zoomOf = ({deltaY, deltaMode}) =>
    Math.exp(-Math.max(-200, Math.min(deltaY * (deltaMode ? 30 : 1), 200)) / 400);

function watchMap() {
  const placeOf = (event) => [event.offsetX, event.offsetY];
  let drag = null;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = {start: placeOf(event), view: {...map.view}, far: false};
    map.lasso = event.shiftKey || element('lasso').checked ? [drag.start] : null;
  };
  canvas.onpointermove = (event) => {
    if (!drag) {
      return;
    }
    const [dx, dy] = placeOf(event).map((at, i) => at - drag.start[i]);
    drag.far ||= Math.hypot(dx, dy) > 4;
    if (map.lasso) {
      map.lasso.push(placeOf(event));
      drawMap();
    } else if (drag.far) {
      Object.assign(
          map.view, {x: drag.view.x - dx / map.view.scale, y: drag.view.y + dy / map.view.scale});
      moved();
    }
  };
  canvas.onpointerup = reported(async (event) => {
    const [ended, lasso] = [drag, map.lasso];
    drag = map.lasso = null;
    if (ended?.far && lasso) {
      await showRows('Lasso', shuffled(rowsInside(lasso)));
    } else if (ended && !ended.far && rowAt(placeOf(event)) !== undefined) {
      await showSimilar([rowAt(placeOf(event))], []);
    }
  });
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    const {view} = map;
    const factor = zoomOf(event);
    view.x += (event.offsetX - canvas.width / 2) / view.scale * (1 - 1 / factor);
    view.y -= (event.offsetY - canvas.height / 2) / view.scale * (1 - 1 / factor);
    view.scale *= factor;
    moved();
  }, {passive: false});
  element('whole').onclick = showWholeMap;
  new ResizeObserver(fitCanvas).observe(canvas);
  element('thumbnails').onchange = moved;
}
