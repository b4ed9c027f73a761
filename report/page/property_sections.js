// The classes against the measurements and the labels.
const galaxies = rowsOf('galaxies');
const SPREAD =
    'A box spans a class\'s 16th to 84th percentiles, its line the 5th to the 95th, and the black bar is its median.';
const PLANE =
    `Coloured points are the classes' medians, with bars from the 16th to the 84th percentile. Grey points are ${
        galaxies.length < summary.galaxies ? `a sample of ${galaxies.length}` : 'the'} galaxies.`;

const quantitiesIn = (rows) => [...new Set(rows.map((row) => row.quantity))];
const gallery = (section) => add(section, 'div', '', 'charts');

/** One axis of a plane, from a table of spreads. */
function sideOf(table, quantity, more = {}) {
  const own = table === 'structure';
  return {
    title: own ? titleOf(quantity) : quantity,
    values: galaxies.map((row) => row[own ? quantity : `label_${quantity}`] ?? null),
    spreads: rowsOf(table).filter((row) => row.quantity === quantity),
    ...more,
  };
}

function drawStructure(section) {
  const spreads = rowsOf('structure');
  if (!spreads.length) {
    return;
  }
  const known = quantitiesIn(spreads.filter((row) => row.count > 0));
  const side = (quantity) => sideOf('structure', quantity, {
    reverse: ['m20', 'magnitude'].includes(quantity),
    logarithmic: /^sersic_(index|radius|flux)/.test(quantity)
  });
  const first = (...names) => names.find((name) => known.includes(name));
  const radius = first('sersic_radius_arcsec', 'sersic_radius');
  add(section, 'p', `None of these measurements had a part in making the classes. ${PLANE}`);
  const planes = gallery(section);
  for (const [title, x, y] of [
           ['Gini and M20', 'm20', 'gini'],
           ['Concentration and asymmetry', 'asymmetry', 'concentration'],
           ['Sérsic index and asymmetry', 'sersic_index', 'asymmetry'],
           [
             'Sérsic index and axis ratio', 'sersic_index', first('sersic_axis_ratio', 'axis_ratio')
           ],
           ['Size and brightness', first('magnitude', 'sersic_flux'), radius],
  ].filter(([, x, y]) => known.includes(x) && known.includes(y))) {
    addChart(planes, 'structure galaxies', planeChart(title, side(x), side(y)));
  }
  add(section, 'p', SPREAD);
  const boxes = gallery(section);
  for (const quantity
           of ['sersic_index', radius, 'bulge_fraction', 'concentration', 'asymmetry', 'smoothness',
               'gini', 'm20']
               .filter((name) => known.includes(name))) {
    const {title, spreads: rows, logarithmic} = side(quantity);
    addChart(boxes, 'structure', spreadChart(title, rows, logarithmic));
  }
}

/** A row for each class, and a column for each of the user's categories. */
function drawCategories(section, column, cells) {
  const names = [...new Set(cells.map((cell) => cell.category))];
  const best = (some) => some.reduce((a, b) => b.count > a.count ? b : a);
  add(section, 'h3', `The classes against ${column}`);
  addLink(
      add(section, 'p',
          'A class\'s purity is the share of its labelled members that are in its commonest category. Its completeness is the share of that category that is in the class. Both are there for every cell in '),
      'tables/categories.csv');
  const ofClass = CLASSES.map((cluster) => cells.filter((cell) => cell.cluster === cluster));
  const rows = ofClass.filter((own) => own.length).map((own) => {
    const {cluster, category, purity, completeness} = best(own);
    const counts = names.map((name) => own.find((cell) => cell.category === name)?.count ?? ' ');
    return [headingOf(cluster), category, percent(purity), percent(completeness), ...counts];
  });
  addTable(section, ['Class', 'Commonest', 'Purity', 'Completeness', ...names], rows);
  section.lastChild.classList.add('categories');
}

function drawLabels(section) {
  if (!summary.labelled) {
    return;
  }
  add(section, 'p',
      `The labels list ${summary.labelled} of the ${
          summary.galaxies} galaxies. They had no part in making the classes.`);
  const score = summary.early_late;
  if (score) {
    addTable(section, ['Early against late', 'In sample', 'Held out', 'Baseline'], [
      ['Accuracy', score.in_sample.accuracy, score.held_out.accuracy, score.majority_baseline],
      ['Balanced accuracy', score.in_sample.balanced, score.held_out.balanced, 0.5],
    ]);
  }
  const categories = rowsOf('categories');
  const categorical = new Set(categories.map((cell) => cell.column));
  categorical.forEach(
      (column) =>
          drawCategories(section, column, categories.filter((cell) => cell.column === column)));
  const dominance =
      rowsOf('dominance')
          .map((row) => ({cluster: row.cluster, row: row.type, value: row.dominance}));
  if (dominance.length) {
    add(section, 'p',
        'A dominance over 1 means that a type is commoner in the class than in the whole sample. Only S0s and spirals count as barred or unbarred.');
    const order = ['E', 'S0', 'eSp', 'lSp', 'Irr', 'barred', 'unbarred'].filter(
        (type) => dominance.some((row) => row.row === type));
    addChart(
        section, 'dominance', gridChart('Dominance of types and bars', 'Type', dominance, order, {
          legend: 'Dominance',
          numbered: true,
          domain: [0, 1, 2, 3],
          range: ['#8fb8de', '#ffffff', '#f4b183', '#e4704c']
        }));
  }
  const ttypes =
      rowsOf('ttypes').map((row) => ({cluster: row.cluster, row: row.ttype, value: row.share}));
  if (ttypes.length) {
    const order = [...new Set(ttypes.map((row) => row.row))].sort((a, b) => b - a);
    addChart(
        section, 'ttypes',
        gridChart(
            'T-Types in each class', 'T-Type', ttypes, order,
            {legend: 'Share of class', domain: [0, 0.5], range: ['#ffffff', '#08306b']}));
  }
  if (report.planes.length) {
    add(section, 'p', PLANE);
  }
  const planes = gallery(section);
  for (const [x, y, title] of report.planes) {
    const across = sideOf('label_columns', x, {reverse: title === 'Colour and magnitude'});
    addChart(
        planes, 'label_columns galaxies',
        planeChart(title || `${y} against ${x}`, across, sideOf('label_columns', y)));
  }
  const others = quantitiesIn(rowsOf('label_columns'))
                     .filter((name) => !isRepeat(`label_${name}`) && !categorical.has(name));
  if (others.length) {
    add(section, 'p', SPREAD);
  }
  const boxes = gallery(section);
  others.forEach(
      (name) => addChart(
          boxes, 'label_columns', spreadChart(name, sideOf('label_columns', name).spreads)));
}
