// The user's labels, and what they have taught so far.
const labels = {
  /** In the order of their keys. A key that is free has an empty one. */
  names: [],
  /** New ones that the server has not yet heard of. Their digits work already. */
  proposed: [],
  /** By row, as the file has them. */
  saved: new Map(),
  /** By row, what to show for one that is on its way, or was refused. */
  unsaved: new Map(),
  /** By the number of labels. */
  accuracy: new Map(),
  /** Each row that was labelled, with its labels before and after. */
  history: [],
};
const KEYS = '1234567890';

const TAB = Math.random().toString(36).slice(2, 10);

function takeSaved(state) {
  labels.saved = new Map(state.labels);
  labels.names = state.keys;
  labels.proposed.forEach(giveKey);
  element('saved-in').textContent = `Each is saved at once, in ${state.file}`;
  drawNames();
  drawNotices(state);
  drawTileLabels();
}

/** Whatever touches the file is done one at a time, in the order in which it was typed. */
let writing = Promise.resolve();
function inTurn(work) {
  const done = writing.then(work);
  writing = done.catch(() => {});
  return done;
}

const change = (question, body) => inTurn(async () => takeSaved(await ask(question, body)));

function giveKey(label) {
  if (!labels.names.includes(label)) {
    labels.names[[...labels.names, ''].indexOf('')] = label;
  }
}

function addName(label) {
  labels.proposed.push(label);
  giveKey(label);
  return inTurn(async () => {
    try {
      takeSaved(await ask('key', {label}).finally(() => labels.proposed.shift()));
    } catch (error) {
      takeSaved(await ask('labels'));
      throw error;
    }
  });
}

function drawNames() {
  const given = [...labels.saved.values()];
  element('names').replaceChildren();
  labels.names.forEach((name, i) => {
    if (!name) {
      return;
    }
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
    } else {
      Object.assign(add(line, 'button', 'Remove', 'remove'), {
        title: 'Free its key for another label',
        onclick: reported(() => change('key', {label: name, free: true})),
      });
    }
  });
}

function labelCurrent(name) {
  const row = gallery.rows[gallery.cursor];
  if (row === undefined) {
    return null;
  }
  write(row, name);
  return moveTo(gallery.cursor + (name ? 1 : 0));
}

async function undo() {
  await writing;
  const [row, before, after] = labels.history.pop() ?? [];
  if (row !== undefined) {
    write(row, before, after);
    await moveTo(gallery.rows.includes(row) ? gallery.rows.indexOf(row) : gallery.cursor);
  }
}

let waiting = 0;
function write(row, label, undoes) {
  labels.unsaved.set(row, 'saving…');
  drawTileLabels();
  ++waiting;
  inTurn(async () => {
    try {
      const answer = await ask('label', {rows: [row], label, tab: TAB, undoes});
      labels.unsaved.delete(row);
      takeSaved(answer);
      labels.history.push(...undoes === undefined ? [[row, answer.before, label]] : []);
      say(answer.refused ? 'That label has since been changed elsewhere, so it stays.' :
                           `${labels.saved.size} labels saved`,
          answer.refused);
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
