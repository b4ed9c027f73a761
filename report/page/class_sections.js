// The report's types, its tree and its classes.

function drawTypes(section) {
  const withError = (row) =>
      `${percent(row.fraction)} ± ${(100 * row.fraction_error).toPrecision(2)}%`;
  const addShares = (name, key, title, text) => {
    const rows = rowsOf(name);
    if (rows.length) {
      addLink(add(section, 'p', text + ' The table is on disk as '), `tables/${name}.csv`);
      addTable(
          section, [title, 'Galaxies', 'Share'],
          rows.map((row) => [titleOf(row[key]), row.galaxies, withError(row)]));
    }
  };
  addShares(
      'types', 'type', 'Type',
      'A network that was taught on simulations gives each galaxy its likeliest type. The errors are those of sampling alone. ' +
          'Poorer seeing or depth hides bars, rings and arms, which can move these shares by much more.');
  addShares(
      'features', 'feature', 'Feature',
      'A galaxy can have several features. Each is counted where its probability is over 0.5, among the galaxies without flag 32.');
}

function drawTree(section) {
  const nodes = rowsOf('tree');
  const threshold = nodes[0].threshold;
  const method = {
    divisive: {
      text:
          'Each fork has in blue its gain: the share of the codes\' whole scatter that the split removes. ' +
          (threshold === null ?
               'The splits of greatest gain were made, until there were as many classes as were asked for.' :
               `A split was made only if its gain was over the threshold, ${percent(threshold)}.`) +
          (nodes.length > 1 && nodes[0].reason ?
               ' The first split is the exception: it parts early types from late, at a p_late of 0.5.' :
               ''),
      fork: (node) => percent(node.value),
      tip: (node) => node.value > 0 ? `next gain ${percent(node.value)}` : '',
    },
    uneven: {
      text:
          'Each fork has in blue its threshold, d_rot: the mean distance from a member to its own rotated copy. A child was cut afresh if its parent\'s ' +
          `d_rot suggested more than two classes, and its own was lower by over ${
              summary.threshold}.`,
      fork: (node) => show(node.threshold),
      tip: (node) => node.threshold === null ? '' : `d_rot ${show(node.threshold)}`,
    },
  }[summary.method] ??
      {
        text: 'Each fork has in blue the height at which its two sides merged.' +
            (threshold === null ? '' : ` The tree was cut at the threshold ${show(threshold)}.`),
        fork: (node) => show(node.value),
        tip: (node) => node.value === null ? '' : `height ${show(node.value)}`,
      };
  add(section, 'p',
      `${
          method
              .text} In grey is its number of galaxies. Each class has its medoid, and the reason that it was not divided.`);
  const parents = new Set(nodes.map((node) => node.parent));
  addChart(section, 'tree', treeChart(nodes.map((node) => {
             const place = {node: node.node, parent: node.parent || null};
             if (parents.has(node.node)) {
               return {...place, above: method.fork(node), below: String(node.size)};
             }
             const one = node.classes === 1;
             const name = one ?
                 headingOf(node.first_cluster) :
                 `Classes ${node.first_cluster} to ${node.first_cluster + node.classes - 1}`;
             return {
               ...place,
               name: `${name}: ${countOf(node.size, 'galaxy', 'galaxies')}`,
               detail: one ? [node.reason, method.tip(node)].filter(Boolean).join('; ') :
                             'too many to draw',
               medoid: node.medoid,
               url: pictures.get(`thumbnail ${node.medoid}`) ?? null,
             };
           })));
}

function drawCard(section, row, members) {
  const card = add(section, 'div', '', 'card');
  add(card, 'h3', headingOf(row.cluster)).id = `class-${row.cluster}`;
  const groups = add(card, 'div', '', 'groups');
  for (const [role, title] of [
           ['medoid', 'Medoid'], ['random', 'Random members'], ['outlier', 'Outliers']]) {
    const chosen = members.filter((member) => member.role === role);
    const group = add(groups, 'div');
    add(group, 'h4', chosen.length ? title : '');
    const strip = add(group, 'div', '', 'galaxies');
    chosen.forEach(({id}) => addGalaxy(strip, id));
  }
  addFacts(
      card,
      Object.entries(row)
          .slice(1)
          .filter(([name]) => name !== 'name' && !isRepeat(name))
          .map(([name, cell]) => [titleOf(name), cell]));
}

/** The medians of the labels that already have a better summary. */
function isRepeat(column) { return /^label_(late|t.?type|bar)$/i.test(column); }

function drawClasses(section) {
  const text = add(
      section, 'p',
      'The counterpart of Table 3 of Cheng et al. 2021. Measurements and the labels\' numbers are medians, and a category is the commonest. ' +
          (summary.labelled ?
               'D is a type\'s dominance: its share of the class over its share of all. ' :
               '') +
          'It is on disk as ');
  addLink(text, 'classes.csv');
  text.append('.');
  const columns = Object.keys(classes[0]).filter((name) => !isRepeat(name));
  const place = (name) => ({cluster: 0, name: 1}[name] ?? 2);
  columns.sort((a, b) => place(a) - place(b));
  addTable(section, columns.map(titleOf), classes.map((row) => columns.map((name) => row[name])));
  const more = add(
      section, 'p',
      'By Hamming distance, the medoid is the member nearest to the others, and the outliers are the farthest. Each picture is framed and stretched to its own galaxy. The ids are in ');
  addLink(more, 'tables/members.csv');
  more.append('.');
  const members = rowsOf('members');
  classes.forEach(
      (row) => drawCard(section, row, members.filter((member) => member.cluster === row.cluster)));
}
