// The galaxies that are being looked at, which are also what is exported.
const gallery = {
  title: '',
  rows: [],
  cursor: 0,
  /** Of a search. */
  examples: [],
  unlike: [],
  /** Of a ranking by a label. */
  ranked: null,
  probability: new Map(),
};
const STEP = 48;
const tiles = element('tiles');

/** So that the first of a large selection are typical of it. The same each time. */
function shuffled(rows) {
  for (let i = rows.length - 1, state = 1; i > 0; --i) {
    state = state * 48271 % 2147483647;
    const j = state % (i + 1);
    [rows[i], rows[j]] = [rows[j], rows[i]];
  }
  return rows;
}

/** An answer that comes after the user has asked for something else is dropped. */
let latest = 0;
async function showAnswer(title, answer, more = {}) {
  const own = ++latest;
  const {rows, probability = []} = await answer;
  if (own !== latest) {
    return;
  }
  Object.assign(gallery, {title, rows, cursor: 0, examples: [], unlike: [], ranked: null, ...more});
  gallery.probability = new Map(probability.map((chance, i) => [rows[i], chance]));
  tiles.scrollTop = 0;
  await Promise.all([redrawFrom(0), drawQuery()]);
}

const showRows = (title, rows) => showAnswer(title, {rows});

function showSimilar(examples, unlike) {
  return examples.length ?
      showAnswer('Similar', ask('similar', {rows: examples, unlike}), {examples, unlike}) :
      showRows('No example', []);
}

async function drawQuery() {
  const {examples, unlike} = gallery;
  const rows = [...examples, ...unlike];
  element('query').replaceChildren();
  const buttons = rows.map((row) => {
    const button = add(element('query'), 'button', '', unlike.includes(row) ? 'unlike' : '');
    const without = (all) => all.filter((other) => other !== row);
    button.onclick = reported(() => showSimilar(without(examples), without(unlike)));
    return button;
  });
  const [facts, urls] = await Promise.all([factsOf(rows), picturesOf(rows)]);
  buttons.forEach((button, i) => {
    button.title = `Take ${facts[i].id} out of the search`;
    button.append(
        urls[i] ? Object.assign(new Image(), {src: urls[i], alt: facts[i].id}) : facts[i].id);
  });
}

function redrawFrom(place) {
  const count = gallery.rows.length;
  element('title').textContent =
      `${gallery.title}: ${count.toLocaleString('en')} ${count === 1 ? 'galaxy' : 'galaxies'}`;
  [...tiles.children].slice(place).forEach((tile) => tile.remove());
  highlight(gallery.rows);
  return Promise.all([addTiles(), moveTo(gallery.cursor)]);
}

async function addTiles() {
  const first = tiles.children.length;
  const rows = gallery.rows.slice(first, first + STEP);
  const made = rows.map((row, i) => {
    const tile = add(tiles, 'div', '', 'tile');
    const parts =
        ['picture', 'id', 'label'].map((name, j) => add(tile, j ? 'span' : 'div', '', name));
    tile.onclick = reported(() => moveTo(first + i));
    add(tile, 'button', 'Similar').onclick = tile.ondblclick = reported((event) => {
      event.stopPropagation();
      return showSimilar([row], []);
    });
    return parts;
  });
  drawTileLabels();
  await Promise.all([
    factsOf(rows).then(
        (all) => all.forEach(({id}, i) => made[i][1].textContent = made[i][1].title = id)),
    picturesOf(rows).then(
        (all) => all.forEach(
            (src, i) => src && made[i][0].append(Object.assign(new Image(), {src, alt: ''})))),
  ]);
}

/** Only a label that the server has written is shown as saved. */
function drawTileLabels() {
  [...tiles.children].forEach((tile, place) => {
    const row = gallery.rows[place];
    const [unsaved, saved, chance] =
        [labels.unsaved, labels.saved, gallery.probability].map((all) => all.get(row));
    tile.classList.toggle('unsaved', unsaved !== undefined);
    tile.classList.toggle('saved', unsaved === undefined && saved !== undefined);
    tile.querySelector('.label').textContent = unsaved ??
        (saved ? `✓ ${saved}` :
             chance === undefined ? '' :
                                    `p = ${chance.toFixed(2)}`);
  });
}

async function moveTo(place) {
  gallery.cursor = Math.max(Math.min(place, gallery.rows.length - 1), 0);
  const row = gallery.rows[gallery.cursor];
  const more = gallery.cursor + 12 > tiles.children.length ? addTiles() : null;
  tiles.querySelector('.current')?.classList.remove('current');
  tiles.children[gallery.cursor]?.classList.add('current');
  tiles.children[gallery.cursor]?.scrollIntoView({block: 'nearest'});
  await Promise.all([drawDetails(), showCloseUp(), more]);
}

/** What the model says would sway the user, so it waits for their label, or until they ask. */
async function drawDetails() {
  const row = gallery.rows[gallery.cursor];
  element('details').textContent = '';
  const [facts] = await factsOf(row === undefined ? [] : [row]);
  if (facts && row === gallery.rows[gallery.cursor]) {
    const open = element('answers').checked || labels.saved.has(row);
    const digits = (name) => ({ra: 5, dec: 5, flags: 0}[name] ?? 2);
    const numbers = Object.entries(facts)
                        .filter(([, value]) => typeof value === 'number')
                        .filter(([name]) => open || ['ra', 'dec'].includes(name))
                        .map(([name, value]) => `${name}\u00a0${value.toFixed(digits(name))}`);
    const said = open ? [facts.type, `class\u00a0${map.cluster[row]}`] : [];
    element('details').textContent = [facts.id, ...said, ...numbers].filter(Boolean).join(' · ');
  }
}

async function exportRows() {
  const table = await (await request('export', {rows: gallery.rows})).blob();
  const link = Object.assign(
      document.createElement('a'), {href: URL.createObjectURL(table), download: 'selection.csv'});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  say(run.has_positions ? 'Exported.' :
                          'Exported. The codes have no positions, so ra and dec are empty.');
}
