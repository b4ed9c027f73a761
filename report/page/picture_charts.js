// Vega specifications of charts with galaxies in them.

/** Rows of id and mse. */
function reconstructionChart(rows) {
  const kinds = ['original', 'reconstruction', 'residual'];
  const values =
      rows.flatMap(({id, mse}) => kinds.map((kind) => ({
                                              id,
                                              kind,
                                              url: pictures.get(`${kind} ${id}`),
                                              tip: `${id}: mean squared error ${show(mse)}`
                                            })));
  return {
    title: 'Reconstructions',
    width: 106 * rows.length,
    height: 106 * kinds.length,
    data: [{name: 'rows', values}],
    scales: [
      {name: 'x', type: 'band', domain: rows.map((row) => row.id), range: 'width'},
      {name: 'y', type: 'band', domain: kinds, range: 'height'},
    ],
    axes: [
      {
        scale: 'x',
        orient: 'bottom',
        title: 'Galaxy',
        domain: false,
        ticks: false,
        labelLimit: 102,
        labelFontSize: 8.5
      },
      {scale: 'y', orient: 'left', title: 'Stamp', domain: false, ticks: false, labelPadding: 6},
    ],
    marks: [mark('image', 'rows', {
      x: scaled('x', 'id'),
      y: scaled('y', 'kind'),
      width: value(102),
      height: value(102),
      url: {field: 'url'},
      tooltip: TIP
    })],
  };
}

/**
 * Rows of node and parent; a fork has the texts above and below, and a tip name, detail and url.
 */
function treeChart(rows) {
  const depths = new Map([[null, -1]]);
  rows.forEach((row) => depths.set(row.node, depths.get(row.parent) + 1));
  const width = Math.max(...depths.values(), 1) * (rows.length < 20 ? 90 : 50);
  const height = 52 * rows.filter((row) => row.name).length;
  const only = (name, expr) => ({name, source: 'tree', transform: [{type: 'filter', expr}]});
  const text = (data, field, x, dy, more) =>
      mark('text', data, {x, y: {field: 'y', offset: dy}, text: {field}, ...more});
  const atFork = {field: 'x', offset: -4};
  const afterTip = {signal: `width + ${pictures.size ? 60 : 8}`};
  const small = {align: value('right'), fontSize: value(10)};
  return {
    title: 'The tree of classes',
    width,
    height,
    data: [
      {
        name: 'tree',
        values: rows,
        transform: [
          {type: 'stratify', key: 'node', parentKey: 'parent'},
          {type: 'tree', method: 'cluster', size: [height, width], separation: false, as: ['y', 'x', 'depth', 'children']},
        ],
      },
      {name: 'links', source: 'tree', transform: [{type: 'treelinks'}, {type: 'linkpath', orient: 'horizontal', shape: 'orthogonal'}]},
      only('forks', 'datum.children > 0'),
      only('tips', 'datum.children == 0'),
      only('pictured', 'datum.url'),
    ],
    marks: [
      mark('path', 'links', {path: {field: 'path'}, stroke: value('#57606a')}),
      text('forks', 'above', atFork, -3, {...small, fill: value(BLUE), fontWeight: value('bold')}),
      text('forks', 'below', atFork, 11, {...small, fill: value('#57606a')}),
      mark('image', 'pictured', {x: {signal: 'width + 2'}, y: {field: 'y', offset: -25}, width: value(50), height: value(50), url: {field: 'url'}, tooltip: {field: 'medoid'}}),
      text('tips', 'name', afterTip, -3, {fontSize: value(12), fontWeight: value('bold')}),
      text('tips', 'detail', afterTip, 12, {fontSize: value(11), fill: value('#57606a')}),
    ],
  };
}

/** Rows of cell_x, cell_y, cluster, url and tip. */
function mosaicChart(rows) {
  const side = 82;
  const [left, top] = [`(datum.cell_x - 1) * ${side}`, `height - datum.cell_y * ${side}`];
  const square = (inset) => ({
    x: {signal: `${left} + ${inset}`},
    y: {signal: `${top} + ${inset}`},
    width: value(side - 2 * inset),
    height: value(side - 2 * inset),
    tooltip: TIP,
  });
  return {
    title: 'The map in pictures, each framed in the colour of its class',
    width: side * Math.max(...rows.map((row) => row.cell_x), 5),
    height: side * Math.max(...rows.map((row) => row.cell_y)),
    data: [{name: 'rows', values: rows}],
    scales: [CLASS_COLOUR],
    marks: [
      mark('rect', 'rows', {...square(1), fill: scaled('colour', 'cluster')}),
      mark('image', 'rows', {...square(4), url: {field: 'url'}}),
    ],
  };
}
