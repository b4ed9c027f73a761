// The report's data, and the pieces of a page. Text goes in as text nodes only, never as markup.
const vega = loadVega();
const report = JSON.parse(document.getElementById('data').textContent);
const summary = report.summary;
const pictures = new Map(report.pictures);

/** A table's rows, or none if the report lacks it. */
function rowsOf(name) {
  const columns = report.tables[name] ?? [];
  return (columns[0]?.cells ?? [])
      .map((_, i) => Object.fromEntries(columns.map((column) => [column.name, column.cells[i]])));
}

/** Of the galaxies' columns, and of those that only the report's tables have. */
const TITLES = new Map(Object.entries({
  ...report.titles,
  size: 'Galaxies',
  fraction: 'Share',
  fraction_error: 'Error of share',
  path: 'Path',
  name: 'Name',
  flagged: 'With flag 32',
  labelled: 'Labelled',
  late: 'Late share',
  ttype: 'Mean T-Type',
  barred: 'Barred share',
  bar: 'Bar dominance',
  types: 'Dominant types',
  background: 'white',
}));

function titleOf(column) {
  return TITLES.get(column) ??
      column.replace(/^label_/, '')
          .replace(/^D_/, 'D ')
          .replace(/^(purity|completeness)_/, '$1 of ');
}

function show(value) {
  if (typeof value !== 'number') {
    return value || '–';
  }
  const plain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e9);
  if (!plain) {
    return value.toExponential(2);
  }
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(3)));
}

function percent(share) { return `${Number((100 * share).toPrecision(3))}%`; }

function add(parent, tag, text = '', className = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) {
    element.className = className;
  }
  return element;
}

function addFacts(parent, facts) {
  const list = add(parent, 'dl');
  for (const [name, value] of facts.filter(([, value]) => (value ?? '') !== '')) {
    const item = add(list, 'div');
    add(item, 'dt', name);
    add(item, 'dd', show(value));
  }
}

/** A column with nothing in it is left out. */
function addTable(parent, names, all) {
  const filled = names.map((_, i) => all.some((cells) => (cells[i] ?? '') !== ''));
  const [header, ...rows] = [names, ...all].map((cells) => cells.filter((_, i) => filled[i]));
  const table = add(add(parent, 'div', '', 'scroll'), 'table');
  const top = add(add(table, 'thead'), 'tr');
  header.forEach((name) => add(top, 'th', name));
  const body = add(table, 'tbody');
  for (const cells of rows) {
    const row = add(body, 'tr');
    cells.forEach((cell) => add(row, 'td', show(cell)));
  }
}

function addLink(parent, path) { add(parent, 'a', path).href = path; }

const STYLE = {
  background: 'white',
  title: {fontSize: 14, anchor: 'start', frame: 'group', limit: {signal: 'width + 120'}},
  axis: {
    labelFontSize: 11,
    titleFontSize: 12,
    titleFontWeight: 'normal',
    titlePadding: 6,
    titleLimit: 420
  },
  legend: {labelFontSize: 11, titleFontSize: 12, titleFontWeight: 'normal'},
};
const drawings = [];

/** With buttons that save it, and links to the tables of its numbers. */
function addChart(parent, tables, spec) {
  const figure = add(parent, 'figure', '', 'chart');
  const view = new vega.View(
      vega.parse({padding: 6, ...spec}, STYLE),
      {renderer: 'svg', container: add(figure, 'div', '', 'scroll'), hover: true});
  drawings.push(view.runAsync());
  const bar = add(figure, 'div', '', 'save');
  for (const format of ['svg', 'png']) {
    add(bar, 'button', `Save ${format.toUpperCase()}`).onclick = async () => {
      const link = document.createElement('a');
      link.href = await view.toImageURL(format, format === 'png' ? 3 : 1);
      link.download =
          `${spec.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '_').slice(0, 80)}.${format}`;
      link.click();
    };
  }
  tables.split(' ').forEach((table) => addLink(bar, `tables/${table}.csv`));
}
