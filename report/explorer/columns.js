// Colouring the map by any column, and filtering it by several.
const UNKNOWN = [70, 76, 86];
const SHADES = 64;
const CLASSES = JSON.stringify(['classes', 'class']);
const SOURCES = {
  labels: 'Your labels',
  table: 'Your table',
  codes: 'The codes'
};
/** By its source and name, as JSON: the one that colours the map, and those that filter it. */
const columns = new Map();

/** Neighbouring categories get distant hues. */
function colourOf(category) {
  const hue = (category + 1) * 0.381966 % 1 * 2 * Math.PI;
  return [0, 2.1, 4.2].map((shift) => Math.round(165 + 90 * Math.cos(hue - shift)));
}

/** From blue to yellow, ever lighter. */
const shadeOf =
    (share) => [70 + 185 * share ** 2, 80 + 155 * share, 220 - 150 * share].map(Math.round);

async function listColumns() {
  const select = element('column');
  const [found, chosen] = [await ask('columns'), select.value || CLASSES];
  select.replaceChildren(new Option('class', CLASSES));
  for (const [source, label] of Object.entries(SOURCES).filter(([key]) => found[key].length)) {
    Object.assign(add(select, 'optgroup'), {label})
        .append(...found[source].map((name) => new Option(name, JSON.stringify([source, name]))));
  }
  select.value = chosen;
  select.value ||= CLASSES;
}

async function loadColumn(key) {
  const [source, name] = JSON.parse(key);
  const found = key === CLASSES ?
      {numbers: map.cluster.map((x) => x - 1), names: run.classes.map((_, i) => `${i + 1}`)} :
      await askNumbers('column', {source, name}, Float64Array);
  if (found.notes?.length) {
    say(found.notes.join('; '), true);
  }
  const filter = {low: '', high: '', without: new Set(), ...columns.get(key)};
  columns.set(key, {...filter, ...found, source, name});
}

async function renewLabelColumns() {
  const stale = [...columns].filter(([, {source}]) => source === 'labels');
  await Promise.all([listColumns(), ...stale.map(([key]) => loadColumn(key))]);
  if (stale.length) {
    paint();
  }
}

/** The 2nd and 98th percentiles, so that a few wild values do not take all the colours. */
function rangeOf(numbers) {
  const known = numbers.filter(Number.isFinite);
  const step = Math.ceil(known.length / 20000);
  const sorted = known.filter((_, i) => i % step === 0).sort();
  const ends = (cut) => [cut, 1 - cut].map((x) => sorted[Math.round(x * (sorted.length - 1))] ?? 0);
  return ends(0.02)[0] < ends(0.02)[1] ? ends(0.02) : ends(0);
}

function paint() {
  const column = columns.get(element('column').value);
  if (!column) {
    return;
  }
  const {numbers, names} = column;
  const [low, high] = names.length ? [] : rangeOf(numbers);
  const shade = (x) =>
      Math.round((SHADES - 1) * Math.max(Math.min((x - low) / (high - low || 1), 1), 0));
  const colours = names.length ? names.map((_, i) => colourOf(i)) :
                                 Array.from({length: SHADES}, (_, i) => shadeOf(i / (SHADES - 1)));
  map.palette = [UNKNOWN, ...colours];
  map.ink = new Uint32Array(numbers.length);
  numbers.forEach(
      (x, row) => map.ink[row] = Number.isNaN(x) ? 0 : 1 + (names.length ? x : shade(x)));
  element('legend').replaceChildren();
  names.length ? drawCategories(column) : drawAmounts(column, low, high);
  filterMap();
}

function drawCategories({names, without, numbers}) {
  // No category is called ''; it stands for the galaxies that have none.
  [...names.slice(0, 200), ...numbers.some(Number.isNaN) ? [''] : []].forEach((name, i) => {
    const label = add(element('legend'), 'label');
    const box = Object.assign(add(label, 'input'), {type: 'checkbox', checked: !without.has(name)});
    box.style.accentColor = `rgb(${name ? colourOf(i) : UNKNOWN})`;
    box.onchange = () => {
      box.checked ? without.delete(name) : without.add(name);
      filterMap();
    };
    label.append(name || '(none)');
  });
}

function drawAmounts(column, low, high) {
  const legend = element('legend');
  add(legend, 'span', Number(low.toPrecision(3)));
  add(legend, 'span', '', 'ramp').style.background =
      `linear-gradient(to right, ${map.palette.slice(1).map((parts) => `rgb(${parts})`)})`;
  add(legend, 'span', Number(high.toPrecision(3)));
  for (const [end, title] of [['low', 'Keep from '], ['high', 'to ']]) {
    const box = add(add(legend, 'label', title), 'input');
    Object.assign(box, {type: 'number', step: 'any', id: end, value: column[end]});
    box.onchange = () => {
      column[end] = box.value;
      box.blur();
      filterMap();
    };
  }
}

function filterMap() {
  map.hidden = new Uint8Array(map.x.length);
  element('filters').replaceChildren();
  for (const [key, column] of columns) {
    const {numbers, names, low, high, without} = column;
    if (!low && !high && !without.size) {
      key === element('column').value || columns.delete(key);
      continue;
    }
    const [least, most] = [Number(low || -Infinity), Number(high || Infinity)];
    const passes =
        names.length ? (x) => !without.has(names[x] ?? '') : (x) => x >= least && x <= most;
    numbers.forEach((x, row) => map.hidden[row] |= !passes(x));
    const range = names.length ? '' : ` ${low || '…'} to ${high || '…'}`;
    Object.assign(add(element('filters'), 'button', `${column.name}${range} ✕`, 'filter'), {
      title: 'Take this filter away',
      onclick: () => {
        Object.assign(column, {low: '', high: '', without: new Set()});
        paint();
      },
    });
  }
  if (element('filters').children.length) {
    const rows = rowsWhere((row) => !map.hidden[row]);
    Object.assign(
        add(element('filters'), 'button', `Show these ${rows.length.toLocaleString('en')}`),
        {id: 'filtered', onclick: reported(() => showRows('Filtered', shuffled(rows)))});
  }
  map.shown = map.shown.filter(({row}) => !map.hidden[row]);
  moved();
}

function watchColumns() {
  const select = element('column');
  select.append(new Option('class', CLASSES));
  select.onchange = reported(async () => {
    select.blur();
    await loadColumn(select.value);
    paint();
  });
  select.onchange();
}
