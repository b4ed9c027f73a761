// What the charts share. Their rows are renamed to fixed fields first, so that a user's column name
// is only ever a title, and never part of an expression.
const CLASSES = rowsOf('classes').map((row) => row.cluster);
const HALF = 520;
const FULL = 980;
const BLUE = '#3b6ea5';
const ORANGE = '#d9822b';

const value = (constant) => ({value: constant});
const scaled = (scale, field, more = {}) => ({scale, field, ...more});
const mark = (type, data, update, more = {}) => ({type, from: {data}, encode: {update}, ...more});
const TIP = {
  field: 'tip'
};

const CLASS_COLOUR = {
  name: 'colour',
  type: 'linear',
  domain: [1 - summary.clusters / 12, summary.clusters + 1],
  zero: false,
  range: {scheme: 'turbo'},
};
const CLASS_AXIS = {
  scale: 'x',
  orient: 'bottom',
  title: 'Class',
  labelOverlap: 'parity',
  labelSeparation: 3
};

function classScale(padding) {
  return {name: 'x', type: 'band', domain: CLASSES, range: 'width', padding};
}

/** Holds the values, on a logarithmic scale if they span a wide range. */
function numberScale(name, values, logarithmic = false) {
  const known = values.filter(Number.isFinite);
  let [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
  if (high - low <= 1e-9 * Math.abs(high)) {
    [low, high] = [low - (Math.abs(low) || 1) / 2, high + (Math.abs(high) || 1) / 2];
  }
  const log = low > 0 && high > (logarithmic ? 2 : 200) * low;
  const range = name === 'x' ? 'width' : 'height';
  return {name, type: log ? 'log' : 'linear', domain: [low, high], zero: false, padding: 10, range};
}

function numberAxis(scale, title) {
  const axis = {
    scale: scale.name,
    orient: scale.name === 'x' ? 'bottom' : 'left',
    title,
    tickCount: 6,
    grid: true,
    gridColor: '#eceff2',
    labelOverlap: 'greedy',
    labelSeparation: 4,
  };
  const [low, high] = scale.domain;
  const largest = Math.max(Math.abs(low), Math.abs(high));
  if (largest >= 1e6 || largest < 1e-3) {
    axis.format = '.3~e';
  }
  if (scale.type === 'log' && high > 4 * low) {
    const steps = high > 1e3 * low ? [1] : [1, 2, 5];
    axis.values = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); ++power) {
      axis.values.push(...steps.map((step) => step * 10 ** power));
    }
    axis.encode = {
      labels: {update: {text: {signal: `format(datum.value, '${axis.format ?? '.6~g'}')`}}}
    };
  }
  return axis;
}
