// What the report opens with: the classes in pictures, the map, and the strangest galaxies.
const classes = rowsOf('classes');
const countOf = (count, one, many) => `${count} ${count === 1 ? one : many}`;

function headingOf(cluster) {
  const name = classes.find((row) => row.cluster === cluster)?.name;
  return name ? `Class ${cluster}, ${name}` : `Class ${cluster}`;
}

function addPicture(parent, id) {
  if (pictures.has(`thumbnail ${id}`)) {
    Object.assign(
        add(parent, 'img'),
        {src: pictures.get(`thumbnail ${id}`), alt: id, title: id, width: 96, height: 96});
  }
}

function addGalaxy(strip, id) {
  const galaxy = add(strip, 'div', '', 'galaxy');
  addPicture(galaxy, id);
  add(galaxy, 'span', id);
  return galaxy;
}

function drawTop(section) {
  if (classes.length < summary.clusters) {
    add(section, 'p',
        `Outside the tree, only the ${classes.length} largest of the ${
            summary.clusters} classes are shown. classes.csv has them all.`,
        'note');
  }
}

function drawFound(section) {
  const commonest =
      rowsOf('types').slice(0, 3).map((row) => `${row.type} (${percent(row.fraction)})`);
  add(section, 'p',
      `The ${countOf(summary.galaxies, 'galaxy is', 'galaxies are')} in ${
          countOf(summary.clusters, 'class', 'classes')}. ` +
          (commonest.length ? `The commonest types are: ${commonest.join(', ')}. ` : '') +
          (pictures.size ?
               'Each class is shown by its most typical member and two at random. Click one for more.' :
               ''));
  const grid = add(section, 'div', '', 'found');
  const members = rowsOf('members');
  for (const row of classes) {
    const link = Object.assign(add(grid, 'a'), {href: `#class-${row.cluster}`});
    const strip = add(link, 'div');
    members.filter((member) => member.cluster === row.cluster)
        .slice(0, 3)
        .forEach(({id}) => addPicture(strip, id));
    add(link, 'b', row.name ? `${row.cluster}. ${row.name}` : `Class ${row.cluster}`);
    add(link, 'span', `${countOf(row.size, 'galaxy', 'galaxies')}, ${percent(row.fraction)}`);
  }
}

function drawMap(section) {
  const rows = rowsOf('map');
  const name = 'tsne_x' in rows[0] ? 'tsne' : 'map';
  const points = rows.map((row) => ({
                            ...row,
                            x: row[`${name}_x`],
                            y: row[`${name}_y`],
                            tip: `${row.id}: ${headingOf(row.cluster)}`
                          }));
  add(section, 'p',
      'Galaxies that are near on the map are alike. ' +
          (name === 'tsne' ?
               'It is made by t-SNE, which keeps neighbours together, but gives no meaning to long distances. ' :
               'It shows the first two principal components of the codes and probabilities, which are the columns map_x and map_y. ') +
          (rows.length < summary.galaxies ? `The points are a sample of ${rows.length}. ` : '') +
          'To zoom, search and label, run hcluster explore on this folder.');
  const pictured = points.map((point) => ({...point, url: pictures.get(`thumbnail ${point.id}`)}))
                       .filter((point) => point.pictured && point.url);
  if (pictured.length) {
    addChart(section, 'map', mosaicChart(pictured));
  }
  addChart(section, 'map', mapChart(points, name));
}

function drawStrangest(section) {
  for (
      const [flagged, text] of [
          [
            0,
            'A galaxy\'s anomaly is its distance from those that are most like it, where 1 is typical. These have the highest, among the galaxies that can be trusted.'
          ],
          [
            1,
            'These have flag 32, and are ranked apart. Most are stars, artefacts or poor images, but something that the model has never seen would be here too.'
          ],
  ]) {
    const rows = rowsOf('strangest').filter((row) => row.flagged === flagged);
    if (rows.length) {
      addLink(add(section, 'p', `${text} They are in `), 'tables/strangest.csv');
      const strip = add(section, 'div', '', 'galaxies');
      rows.forEach((row) => add(addGalaxy(strip, row.id), 'b', show(row.anomaly)));
    }
  }
}

function drawRun(section) {
  const model = summary.options.codes?.model;
  addFacts(section, [
    ['Galaxies', summary.galaxies],
    ['Classes', summary.clusters],
    ['Method', summary.method],
    ['Recipe', model?.recipe ?? model?.preprocessing?.recipe],
    ['Codes', summary.codes],
    ['Model', summary.model_checksum],
    ['Seed', summary.seed],
    ['Made by', summary.creator],
  ]);
}
