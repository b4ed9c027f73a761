// The user's labels. Each question has a sheet of its own, which is a column of their file.
const sheets = new Map();

function sheetOf(question) {
  if (!sheets.has(question)) {
    sheets.set(question, {
      question,
      /** In the order of their keys. A key that is free has an empty one. */
      names: [],
      /** New ones that the server has not yet heard of. Their digits work already. */
      proposed: [],
      /** By row, as the file has them. */
      saved: new Map(),
      /** By row, what to show for one that is on its way, or was refused. */
      unsaved: new Map(),
      /** The server's last description of the column. */
      state: null,
    });
  }
  return sheets.get(question);
}

/** The sheet of the question that is being asked. */
let labels = sheetOf('label');
/** Each row that was labelled, with its sheet and its labels before and after. */
const given = [];
const KEYS = '1234567890';
const TAB = Math.random().toString(36).slice(2, 10);

function takeSaved(state) {
  state.questions.forEach(sheetOf);
  const sheet = sheetOf(state.question);
  Object.assign(sheet, {saved: new Map(state.labels), names: state.keys, state});
  sheet.proposed.forEach((label) => giveKey(sheet, label));
  element('saved-in').textContent = `Each is saved at once, in ${state.file}`;
  drawSheet();
  return sheet;
}

function drawSheet() {
  element('question').replaceChildren(...[...sheets.keys()].map((name) => new Option(name, name)));
  element('question').value = labels.question;
  element('in-turn').hidden = sheets.size < 2;
  drawNames();
  if (labels.state) {
    drawNotices(labels.state);
  }
  drawTileLabels();
}

/** Whatever touches the file is done one at a time, in the order in which it was typed. */
let writing = Promise.resolve();
function inTurn(work) {
  const done = writing.then(work);
  writing = done.catch(() => {});
  return done;
}

const change = (what, body, question = labels.question) =>
    inTurn(async () => takeSaved(await ask(what, {...body, question})));

async function readSheets() {
  for (const question of sheets.keys()) {
    await change('labels', {}, question);
  }
}

function sheetAfter(sheet) {
  const all = [...sheets.values()];
  return all[(all.indexOf(sheet) + 1) % all.length];
}

function turnTo(sheet) {
  if (sheet === labels) {
    return null;
  }
  labels = sheet;
  gallery.ranked = null;
  drawSheet();
  return Promise.all([drawDetails(), waiting === 0 && relearn()]);
}

const addQuestion = async (question) => turnTo(await change('labels', {}, question));

function giveKey(sheet, label) {
  if (!sheet.names.includes(label)) {
    sheet.names[[...sheet.names, ''].indexOf('')] = label;
  }
}

function addName(label) {
  const sheet = labels;
  const {question} = sheet;
  sheet.proposed.push(label);
  giveKey(sheet, label);
  return inTurn(async () => {
    try {
      takeSaved(await ask('key', {label, question}).finally(() => sheet.proposed.shift()));
    } catch (error) {
      takeSaved(await ask('labels', {question}));
      throw error;
    }
  });
}

function drawNames() {
  const all = [...labels.saved.values()];
  element('names').replaceChildren();
  labels.names.forEach((name, i) => {
    if (!name) {
      return;
    }
    const line = add(element('names'), 'div');
    const count = all.filter((other) => other === name).length;
    Object.assign(
        add(line, 'button', KEYS[i] ?? 'Set'),
        {title: 'Give it to the outlined galaxy', onclick: reported(() => labelCurrent(name))});
    add(line, 'span', `${name} (${count})`);
    if (count > 0) {
      const ranking = () => ask('learn', {rank: name, question: labels.question});
      Object.assign(add(line, 'button', 'Rank', 'rank'), {
        title: 'The galaxies that are likeliest to have it',
        onclick: reported(() => showAnswer(`Likeliest “${name}”`, ranking(), {ranked: name})),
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
  write(labels, row, name);
  const every = name && element('every').checked;
  if (every) {
    turnTo(sheetAfter(labels));
  }
  return moveTo(gallery.cursor + (name && !(every && labels.question !== 'label') ? 1 : 0));
}

async function undo() {
  await writing;
  const [sheet, row, before, after] = given.pop() ?? [];
  if (sheet) {
    write(sheet, row, before, after);
    turnTo(sheet);
    await moveTo(gallery.rows.includes(row) ? gallery.rows.indexOf(row) : gallery.cursor);
  }
}

let waiting = 0;
function write(sheet, row, label, undoes) {
  sheet.unsaved.set(row, 'saving…');
  drawTileLabels();
  ++waiting;
  inTurn(async () => {
    try {
      const {question} = sheet;
      const answer = await ask('label', {rows: [row], label, tab: TAB, undoes, question});
      sheet.unsaved.delete(row);
      takeSaved(answer);
      given.push(...undoes === undefined ? [[sheet, row, answer.before, label]] : []);
      say(answer.refused ? 'That label has since been changed elsewhere, so it stays.' :
                           `${sheet.saved.size} labels saved`,
          answer.refused);
    } catch (error) {
      sheet.unsaved.set(row, 'NOT SAVED');
      say(error.message, true);
    }
    drawTileLabels();
    if (--waiting === 0 && !sheet.unsaved.has(row)) {
      reported(() => Promise.all([relearn(row), drawDetails(), renewLabelColumns()]))();
    }
  });
}
