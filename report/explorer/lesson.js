// What the user's labels have taught so far, and how well.
const ENOUGH_DRAWN = 10;
let lessons = 0;

/** `last` is the row that has just been labelled, if any. */
async function relearn(last) {
  const [own, ranked, sheet] = [++lessons, gallery.ranked, labels];
  const rows = sheet.saved.has(last) ? [last] : [];
  const [lesson, [facts]] = await Promise.all(
      [ask('learn', {rank: ranked ?? '', question: sheet.question, rows}), factsOf(rows)]);
  if (own !== lessons || sheet !== labels) {
    return;
  }
  drawAccuracy(lesson);
  drawConfusion(lesson);
  element('verdict').textContent = [
    facts && `You said ${sheet.saved.get(last)} of ${facts.id}.`,
    lesson.taken_for?.[0] && `Your other labels say ${lesson.taken_for[0]}.`,
    facts?.type && `The model says ${facts.type}.`,
  ].filter(Boolean).join(' ');
  if (ranked !== null && ranked === gallery.ranked) {
    // The next few stay where they are, or a key could land on a galaxy that was never seen.
    const kept = gallery.rows.slice(0, gallery.cursor + 4);
    gallery.rows = [...new Set([...kept, ...lesson.rows])];
    lesson.probability?.forEach((chance, i) => gallery.probability.set(lesson.rows[i], chance));
    await redrawFrom(kept.length);
  }
}

const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Suggested galaxies are the hard ones, so only those drawn at random speak for the sample. */
function drawAccuracy({confusion, sample: {drawn, accuracy, low, high}}) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const from = `${drawn} of ${sum(confusion.flat())} labels were drawn at random.`;
  const estimate = drawn < ENOUGH_DRAWN ?
      `An accuracy needs ${ENOUGH_DRAWN}, and Label next offers more.` :
      `By those, ${percent(accuracy)} of the rest will come out right ` +
          `(${percent(low)} to ${percent(high)}).`;
  element('accuracy').textContent =
      confusion.length ? `${from} ${estimate}` : 'Label galaxies of two kinds to see an accuracy.';
}

function drawConfusion({names, confusion}) {
  const table = element('confusion');
  table.replaceChildren();
  if (!confusion.length) {
    return;
  }
  const order = labels.names.filter((name) => names.includes(name)).slice(0, KEYS.length);
  const keyOf = (name) => KEYS[labels.names.indexOf(name)] ?? '·';
  add(table, 'caption', 'Rows are all your labels, and columns the predictions.');
  const top = add(table, 'tr');
  ['', ...order.map(keyOf)].forEach((key) => add(top, 'th', key));
  for (const said of order) {
    const [line, counts] = [add(table, 'tr'), confusion[names.indexOf(said)]];
    add(line, 'th', keyOf(said));
    for (const number of order.map((name) => counts[names.indexOf(name)])) {
      add(line, 'td', number || '').style.background = `rgb(70 130 200 / ${number / sum(counts)})`;
    }
  }
}
