// The user's labels, and what they have taught so far.
const labels = {
  /** In the order of their keys. */
  names: [],
  /** By row, as the file has them. */
  saved: new Map(),
  /** By row, what to show for one that is on its way, or was refused. */
  unsaved: new Map(),
  /** By the number of labels. */
  accuracy: new Map(),
  /** Each row that was labelled, with the label that it had before. */
  history: [],
};
const KEYS = '1234567890';

function takeSaved(entries) {
  labels.saved = new Map(entries);
  labels.names = [...new Set([...labels.names, ...[...labels.saved.values()].sort()])];
  drawNames();
}

function drawNames() {
  const given = [...labels.saved.values()];
  element('names').replaceChildren();
  labels.names.forEach((name, i) => {
    const line = add(element('names'), 'div');
    const count = given.filter((other) => other === name).length;
    Object.assign(
        add(line, 'button', KEYS[i] ?? 'Set'),
        {title: 'Give it to the outlined galaxy', onclick: reported(() => labelCurrent(name))});
    add(line, 'span', `${name} (${count})`);
    if (count > 0) {
      Object.assign(add(line, 'button', 'Rank', 'rank'), {
        title: 'The galaxies that are likeliest to have it',
        onclick: reported(
            () => showAnswer(`Likeliest “${name}”`, ask('learn', {rank: name}), {ranked: name})),
      });
    }
  });
}

function labelCurrent(name) {
  const row = gallery.rows[gallery.cursor];
  if (row === undefined) {
    return null;
  }
  write(row, name, true);
  return moveTo(gallery.cursor + (name ? 1 : 0));
}

async function undo() {
  await writing;
  const [row, name] = labels.history.pop() ?? [];
  if (row !== undefined) {
    write(row, name, false);
    await moveTo(gallery.rows.includes(row) ? gallery.rows.indexOf(row) : gallery.cursor);
  }
}

/** Labels are written one at a time, in the order in which they were typed. */
let writing = Promise.resolve();
let waiting = 0;
function write(row, name, undoable) {
  labels.unsaved.set(row, 'saving…');
  drawTileLabels();
  ++waiting;
  writing = writing.then(async () => {
    try {
      const before = labels.saved.get(row) ?? '';
      takeSaved((await ask('label', {rows: [row], label: name})).labels);
      labels.unsaved.delete(row);
      labels.history.push(...undoable ? [[row, before]] : []);
      say(`${labels.saved.size} labels saved`);
    } catch (error) {
      labels.unsaved.set(row, 'NOT SAVED');
      say(error.message, true);
    }
    drawTileLabels();
    if (--waiting === 0 && !labels.unsaved.has(row)) {
      reported(relearn)();
    }
  });
}

let lessons = 0;
async function relearn() {
  const [own, ranked] = [++lessons, gallery.ranked];
  const lesson = await ask('learn', {rank: ranked ?? ''});
  if (own !== lessons) {
    return;
  }
  drawLesson(lesson);
  if (ranked !== null && ranked === gallery.ranked) {
    // The next few stay where they are, or a key could land on a galaxy that was never seen.
    const kept = gallery.rows.slice(0, gallery.cursor + 4);
    gallery.rows = [...new Set([...kept, ...lesson.rows])];
    lesson.probability?.forEach((chance, i) => gallery.probability.set(lesson.rows[i], chance));
    await redrawFrom(kept.length);
  }
}

function drawLesson({names, confusion}) {
  const table = element('confusion');
  table.replaceChildren();
  if (!confusion.length) {
    element('accuracy').textContent = 'Label galaxies of two kinds to see an accuracy.';
    return;
  }
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const count = sum(confusion.flat());
  labels.accuracy.set(count, sum(confusion.map((counts, i) => counts[i])) / count);
  const at = (number) => `${Math.round(100 * labels.accuracy.get(number))}% of ${number}`;
  const earlier =
      [...labels.accuracy.keys()].filter((number) => number < count && number % 10 === 0).slice(-4);
  element('accuracy').textContent = `Held out in turn, ${at(count)} labels come out right.` +
      (earlier.length ? ` Before: ${earlier.map(at).join(', ')}.` : '');
  const order = labels.names.filter((name) => names.includes(name)).slice(0, KEYS.length);
  const keyOf = (name) => KEYS[labels.names.indexOf(name)] ?? '·';
  add(table, 'caption', 'Rows are your labels, and columns the predictions.');
  const top = add(table, 'tr');
  ['', ...order.map(keyOf)].forEach((key) => add(top, 'th', key));
  for (const given of order) {
    const [line, counts] = [add(table, 'tr'), confusion[names.indexOf(given)]];
    add(line, 'th', keyOf(given));
    for (const number of order.map((name) => counts[names.indexOf(name)])) {
      add(line, 'td', number || '').style.background = `rgb(70 130 200 / ${number / sum(counts)})`;
    }
  }
}
