// The referee's checks, and the model.

function drawRepeats(section) {
  const checks = rowsOf('checks');
  const trials = rowsOf('stability');
  const bars = (column) => checks.map((row) => ({key: row.cluster, value: row[column]}));
  if (trials.length) {
    add(section, 'h3', 'Do the classes come back from a subsample?');
    add(section, 'p',
        `The codes of ${trials[0].galaxies} galaxies, ${
            percent(
                trials[0].galaxies / summary.galaxies)} of all, were drawn and clustered again, ${
            trials.length} times. The model was not trained again. ` +
            'The adjusted Rand index (ARI) is 1 for the same classes and 0 for chance. A class\'s Jaccard index is its overlap with its best match, over their union; under 0.5 it is a cut through a continuum, and not a group of its own.');
    addTable(
        section, ['Subsample', 'Classes', 'ARI, first split', 'ARI, all classes'],
        trials.map((row) => [row.subsample, row.classes, row.top_split, row.all_classes]));
    addChart(
        section, 'checks',
        barChart('Stability under subsampling', 'Mean Jaccard index', bars('jaccard')));
  }
  if ('tested' in checks[0]) {
    const tested = checks.reduce((sum, row) => sum + row.tested, 0);
    const overall = (column) =>
        percent(checks.reduce((sum, row) => sum + row.tested * row[column], 0) / tested);
    add(section, 'h3', 'Does a rotated galaxy keep its class?');
    add(section, 'p',
        `${tested} galaxies were each turned by a random angle, encoded and assigned. ${
            overall('kept_when_rotated')} kept their class.` +
            ('assigned_back' in checks[0] ?
                 ` This method assigns by the nearest centre, which keeps ${
                     overall('assigned_back')} with no rotation at all.` :
                 ''));
    addChart(
        section, 'checks',
        barChart('Rotated copies that keep their class', 'Share kept', bars('kept_when_rotated')));
  }
}

function drawDependence(section) {
  const rows = rowsOf('dependence');
  if (!rows.length) {
    return;
  }
  const observed = ['position_angle', 'half_light_radius', 'flux'];
  const nameOf = (quantity) => titleOf(quantity).replace(/ \(.*/, '');
  add(section, 'h3', 'Does the class depend on how a galaxy was observed?');
  add(section, 'p',
      `Over ${
          rows[0]
              .galaxies} galaxies, by their ranks in each quantity, less what chance would give. Position angle should be at 0. ` +
          'Apparent size and brightness need not be, since in most samples they go with type; if they lead the shapes, the classes are sorting by distance.');
  const shown =
      rows.filter((row) => TITLES.has(row.quantity) && row.quantity !== 'petrosian_radius')
          .sort((a, b) => b.explained - a.explained);
  addChart(
      section, 'dependence',
      dependenceChart(
          shown.map((row) => ({
                      name: nameOf(row.quantity),
                      value: row.explained,
                      kind: observed.includes(row.quantity) ? 'how it was observed' : 'its shape'
                    }))));
  for (const quantity of observed) {
    const angle = quantity === 'position_angle';
    const label = (bin) => angle ? `${30 * bin - 30} to ${30 * bin}` :
                                   ['lowest', '2nd', '3rd', '4th', '5th', 'highest'][bin - 1];
    const cells =
        rowsOf('nuisance')
            .filter((row) => row.quantity === quantity)
            .map((row) => ({cluster: row.cluster, row: label(row.bin), value: row.share}));
    if (cells.length) {
      addChart(
          section, 'nuisance',
          gridChart(
              `${nameOf(quantity)} in each class`, angle ? 'Degrees' : 'Sixth of the sample', cells,
              [6, 5, 4, 3, 2, 1].map(label), {
                legend: 'Share of class',
                domain: [0, 1 / 6, 2 / 6, 3 / 6],
                range: ['#8fb8de', '#ffffff', '#f4b183', '#e4704c']
              }));
    }
  }
}

function drawSeeds(section) {
  add(section, 'h3', 'What changes with the training seed?');
  add(section, 'p',
      rowsOf('types').length ?
          'The types, the probabilities and flag 32 do not change, because training leaves the taught network alone. Nor does a first split by p_late. ' +
              'The codes change a little, and finer classes are cuts through a continuum, so their boundaries can move.' :
          'All of it can, even the first split. The subsamples below share one model, so they do not test that.');
  const other = summary.other_run;
  if (other) {
    add(section, 'p',
        'Another run\'s codes of the same galaxies were clustered in the same way. The adjusted Rand index (ARI) is 1 for the same classes and 0 for chance.');
    addTable(
        section, ['Galaxies', 'ARI, first split', 'ARI, all classes'],
        [[other.galaxies, other.top_split, other.all_classes]]);
  } else {
    add(section, 'p',
        'It was not measured for these galaxies. To do so, train again with another seed, and give those codes to hcluster with --compare.',
        'note');
  }
}

function drawChecks(section) {
  drawSeeds(section);
  drawRepeats(section);
  drawDependence(section);
}

function drawModel(section) {
  const charts = gallery(section);
  const steps = rowsOf('training');
  for (const [title, axis, series] of steps.length ?
           [
             ['Loss', 'Loss', [['loss', 'loss']]],
             [
               'Reconstruction error', 'Mean squared error of a pixel',
               [['training', 'mse'], ['validation', 'validation_mse']]
             ],
             ['Silhouette of a batch', 'Silhouette', [['silhouette', 'silhouette']]],
             [
               'Codes in a batch', 'Codes', [['in use', 'codes_used'], ['perplexity', 'perplexity']]
             ],
           ] :
           []) {
    addChart(
        charts, 'training',
        curveChart(title, axis, steps, series, title === 'Reconstruction error'));
  }
  const uses = rowsOf('codebook').map((row) => ({key: row.code, value: row.share}));
  addChart(
      charts, 'codebook', barChart('Use of the codebook', 'Share of all positions', uses, 'Code'));
  if (rowsOf('reconstructions').length) {
    add(section, 'p',
        'Random members of classes across the tree, as the network sees them, from 0 to 1. The residual is the original less the reconstruction, from −0.3 to 0.3.');
    addChart(section, 'reconstructions', reconstructionChart(rowsOf('reconstructions')));
  }
}
