let run = null;

function onKey(event) {
  if (event.target.matches('input:not([type=checkbox], [type=range])') || event.ctrlKey ||
      event.metaKey || event.altKey) {
    return null;
  }
  const {rows, cursor, examples, unlike} = gallery;
  const current = rows.slice(cursor, cursor + 1);
  const perLine = getComputedStyle(tiles).gridTemplateColumns.split(' ').length;
  const name = labels.names[KEYS.indexOf(event.key)];
  const action = new Map(Object.entries({
                   arrowright: () => moveTo(cursor + 1),
                   arrowleft: () => moveTo(cursor - 1),
                   arrowdown: () => moveTo(cursor + perLine),
                   arrowup: () => moveTo(cursor - perLine),
                   backspace: undo,
                   delete: () => labelCurrent(''),
                   c: () => openCloseUp(element('close-up').hidden),
                   escape: () => openCloseUp(false),
                   r: () => element('residual').click(),
                   a: () => element('answers').click(),
                   q: () => turnTo(sheetAfter(labels)),
                   '+': () => zoomCloseUp(1.25),
                   '=': () => zoomCloseUp(1.25),
                   '-': () => zoomCloseUp(0.8),
                   s: () => showSimilar(current, []),
                   e: () => showSimilar([...examples, ...current], unlike),
                   x: () => examples.length ? showSimilar(examples, [...unlike, ...current]) :
                                              say('Search for an example first.'),
                 })).get(event.key.toLowerCase()) ??
      (name ? () => labelCurrent(name) : null);
  if (action) {
    event.preventDefault();
  }
  // A key that is held down would label galaxies that were never looked at.
  return event.repeat && !event.key.startsWith('Arrow') ? null : action?.();
}

function onEnter(id, take) {
  element(id).onkeydown = reported(async ({key, target}) => {
    const text = target.value.trim();
    if (key === 'Enter' && text) {
      target.value = '';
      target.blur();
      await take(text);
    }
  });
}

function watchControls() {
  const onClick = (id, work) => element(id).onclick = reported(work);
  onClick('strangest', () => showAnswer('Strangest', ask('strangest')));
  onClick('flagged', () => showAnswer('With flag 32', ask('strangest', {flagged: true})));
  onClick('suggested', async () => {
    const lesson = writing.then(() => ask('learn', {question: labels.question}));
    await showAnswer('Most worth labelling', lesson.then(({suggested}) => ({rows: suggested})));
    await openCloseUp(true);
  });
  onClick('enlarge', () => openCloseUp(true));
  element('answers').onchange = reported(drawDetails);
  onEnter('new-question', addQuestion);
  element('question').onchange = reported(({target}) => {
    target.blur();
    return turnTo(sheets.get(target.value));
  });
  onClick(
      'labelled',
      () => showRows(
          'Labelled',
          [...labels.saved].sort((a, b) => a[1].localeCompare(b[1])).map(([row]) => row)));
  onClick('export', () => writing.then(exportRows));
  onEnter('find', (id) => showAnswer(id, ask('find', {id})));
  onEnter('new-label', addName);
  // The user may be coming back from a spreadsheet, or from another tab.
  window.onfocus = reported(readSheets);
  element('classes').onchange = reported(({target}) => {
    const [cluster, title] = [Number(target.value), target.selectedOptions[0].text];
    target.value = '';
    target.blur();
    return showRows(
        title.replace(/ \[\d+]$/, ''), shuffled(rowsWhere((row) => map.cluster[row] === cluster)));
  });
  tiles.onscroll = reported(
      () => tiles.scrollTop + 2 * tiles.clientHeight > tiles.scrollHeight ? addTiles() : null);
  document.onkeydown = reported(onKey);
}

/** The t-SNE map takes some seconds. It replaces the first only if the user has not yet begun. */
async function offerTsne(components) {
  let begun = false;
  ['pointerdown', 'wheel', 'keydown'].forEach(
      (kind) => document.addEventListener(kind, () => begun = true, {once: true}));
  const option = Object.assign(
      add(element('layout'), 'option', 't-SNE (being made)'), {value: 'tsne', disabled: true});
  const maps = {pca: components, tsne: await loadMap('tsne')};
  Object.assign(option, {text: 't-SNE', disabled: false});
  element('layout').onchange = () => {
    element('layout').blur();
    Object.assign(map, maps[element('layout').value], {shown: []});
    showWholeMap();
  };
  if (!begun) {
    element('layout').value = 'tsne';
    element('layout').onchange();
  }
}

reported(async () => {
  run = await ask('run');
  const components = await loadMap('pca');
  Object.assign(map, components);
  run.classes.slice(0, 1000).forEach(({name, size}, i) => {
    add(element('classes'), 'option', `Class ${i + 1}${name ? `, ${name}` : ''} [${size}]`).value =
        i + 1;
  });
  await readSheets();
  say(`${run.galaxies.toLocaleString('en')} galaxies, ${labels.saved.size} labels saved`);
  watchMap();
  watchColumns();
  watchCloseUp();
  watchControls();
  showWholeMap();
  // The labels of those that come first then count towards the sample's accuracy.
  const drawn = new Set(run.draw);
  const all = run.draw.concat(shuffled(rowsWhere((row) => !drawn.has(row))));
  await Promise.all([showRows('All', all), relearn(), listColumns()]);
  document.body.classList.add('ready');
  if (run.has_tsne) {
    await offerTsne(components);
  }
})();
