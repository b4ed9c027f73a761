// Vega specifications of charts of numbers.

/** Rows of cluster, count and the percentiles. */
function spreadChart(name, rows, logarithmic = false) {
  const values =
      rows.filter((row) => row.count > 0)
          .map(
              (row) =>
                  ({...row, tip: `Class ${row.cluster}: median ${show(row.p50)} of ${row.count}`}));
  const y = numberScale('y', values.flatMap((row) => [row.p5, row.p95]), logarithmic);
  const band = {x: scaled('x', 'cluster'), width: {scale: 'x', band: 1}, tooltip: TIP};
  const between = (low, high) => ({y: scaled('y', low), y2: scaled('y', high)});
  return {
    title: `${name} by class`,
    width: Math.min(HALF, 120 + 40 * CLASSES.length),
    height: 220,
    data: [{name: 'rows', values}],
    scales: [classScale(0.25), y, CLASS_COLOUR],
    axes: [CLASS_AXIS, numberAxis(y, name)],
    marks: [
      mark('rule', 'rows', {
        x: scaled('x', 'cluster', {band: 0.5}),
        ...between('p5', 'p95'),
        stroke: value('#57606a')
      }),
      mark('rect', 'rows', {...band, ...between('p16', 'p84'), fill: scaled('colour', 'cluster')}),
      mark(
          'rect', 'rows',
          {...band, yc: scaled('y', 'p50'), height: value(2), fill: value('black')}),
    ],
  };
}

/** Each of `across` and `up` has a title, the galaxies' values, and each class's percentiles. */
function planeChart(title, across, up) {
  const points = across.values.map((x, i) => ({x, y: up.values[i]}))
                     .filter((p) => p.x !== null && p.y !== null);
  const centres = across.spreads.map((x, i) => [x, up.spreads[i]])
                      .filter(([x, y]) => x.count > 0 && y.count > 0)
                      .map(([x, y]) => ({
                             cluster: x.cluster,
                             at: x.p50,
                             left: x.p16,
                             right: x.p84,
                             level: y.p50,
                             low: y.p16,
                             high: y.p84,
                             tip: `Class ${x.cluster}: ${show(x.p50)}, ${show(y.p50)}`,
                           }));
  const scaleOf = (name, side) => {
    const sorted = points.map((point) => point[name]).sort((a, b) => a - b);
    const ends = [0.01, 0.99].map((share) => sorted[Math.floor(share * sorted.length)]);
    const medians = side.spreads.map((row) => row.p50);
    return {...numberScale(name, [...ends, ...medians], side.logarithmic), reverse: !!side.reverse};
  };
  const [x, y] = [scaleOf('x', across), scaleOf('y', up)];
  const visible = (scale, at) => scale.type !== 'log' || at > 0;
  const bar = {stroke: scaled('colour', 'cluster'), opacity: value(0.35)};
  const floor = (scale, at) => visible(scale, at) ? at : scale.domain[0];
  centres.forEach((c) => Object.assign(c, {left: floor(x, c.left), low: floor(y, c.low)}));
  return {
    title,
    width: HALF,
    height: 420,
    data: [
      {name: 'points', values: points.filter((p) => visible(x, p.x) && visible(y, p.y))},
      {name: 'centres', values: centres},
    ],
    scales: [x, y, CLASS_COLOUR],
    axes: [numberAxis(x, across.title), numberAxis(y, up.title)],
    marks: [
      mark(
          'symbol', 'points', {
            x: scaled('x', 'x'),
            y: scaled('y', 'y'),
            size: value(7),
            fill: value('#8c959f'),
            opacity: value(0.35)
          },
          {clip: true, interactive: false, aria: false}),
      mark(
          'rule', 'centres',
          {x: scaled('x', 'left'), x2: scaled('x', 'right'), y: scaled('y', 'level'), ...bar},
          {clip: true}),
      mark(
          'rule', 'centres',
          {x: scaled('x', 'at'), y: scaled('y', 'low'), y2: scaled('y', 'high'), ...bar},
          {clip: true}),
      mark(
          'symbol', 'centres', {
            x: scaled('x', 'at'),
            y: scaled('y', 'level'),
            size: value(80),
            fill: scaled('colour', 'cluster'),
            stroke: value('#1c2128'),
            strokeWidth: value(0.7),
            tooltip: TIP
          },
          {name: 'medians'}),
      mark(
          'text', 'medians',
          {text: {field: 'datum.cluster'}, fontSize: value(11), fontWeight: value('bold')}, {
            transform: [
              {type: 'label', size: {signal: '[width, height]'}, offset: [1, 1, 1, 1, 1, 1, 1, 1]}
            ]
          }),
    ],
  };
}

/** Rows of cluster, row and value. `colour` is a scale with a title. */
function gridChart(title, axis, rows, order, colour) {
  const width = Math.min(FULL, 120 + 44 * CLASSES.length);
  const values =
      rows.map((row) => ({...row, tip: `Class ${row.cluster}, ${row.row}: ${show(row.value)}`}));
  const place = (band) =>
      ({x: scaled('x', 'cluster', {band}), y: scaled('y', 'row', {band}), tooltip: TIP});
  const {legend, numbered, ...scale} = colour;
  const numbers = mark('text', 'rows', {
    ...place(0.5),
    text: {signal: `format(datum.value, datum.value < 10 ? '.1f' : '.0f')`},
    align: value('center'),
    baseline: value('middle'),
    fontSize: value(10),
  });
  return {
    title,
    width,
    height: Math.max(110, order.length * (numbered ? 26 : 17)),
    data: [{name: 'rows', values}],
    scales: [
      classScale(0.04),
      {name: 'y', type: 'band', domain: order, range: 'height', padding: 0.04},
      {name: 'colour', type: 'linear', clamp: true, ...scale},
    ],
    axes: [CLASS_AXIS, {scale: 'y', orient: 'left', title: axis}],
    legends: [{fill: 'colour', title: legend, gradientLength: 90, tickCount: 3}],
    marks: [
      mark('rect', 'rows', {
        ...place(0),
        width: {scale: 'x', band: 1},
        height: {scale: 'y', band: 1},
        fill: scaled('colour', 'value')
      }),
      ...(numbered && width / CLASSES.length > 22 ? [numbers] : []),
    ],
  };
}

/** Rows of key and value. The keys are classes, unless `across` names them. */
function barChart(title, axis, rows, across = null) {
  const values = rows.filter((row) => row.value !== null)
                     .map((row) => ({...row, tip: `${row.key}: ${show(row.value)}`}));
  const keys = across ? rows.map((row) => row.key) : CLASSES;
  const y = {
    name: 'y',
    domain: [0, across ? Math.max(...values.map((row) => row.value)) : 1],
    nice: true,
    range: 'height'
  };
  return {
    title,
    width: HALF,
    height: 220,
    data: [{name: 'rows', values}],
    scales: [{...classScale(keys.length > 200 ? 0 : 0.2), domain: keys}, y, CLASS_COLOUR],
    axes:
        [{...CLASS_AXIS, title: across ?? 'Class', ticks: keys.length <= 100}, numberAxis(y, axis)],
    marks: [mark('rect', 'rows', {
      x: scaled('x', 'key'),
      width: {scale: 'x', band: 1},
      y: scaled('y', 'value'),
      y2: {scale: 'y', value: 0},
      fill: across ? value(BLUE) : scaled('colour', 'key'),
      tooltip: TIP,
    })],
  };
}

/** Rows of name, value and kind. */
function dependenceChart(rows) {
  const x = {name: 'x', domain: [0, 1], clamp: true, range: 'width'};
  const y = scaled('y', 'name', {band: 0.5});
  return {
    title: 'How much the class tells of each quantity',
    width: HALF,
    height: 22 * rows.length,
    data: [{name: 'rows', values: rows}],
    scales: [
      x,
      {name: 'y', type: 'band', domain: rows.map((row) => row.name), range: 'height', padding: 0.2},
      {
        name: 'colour',
        type: 'ordinal',
        domain: ['how it was observed', 'its shape'],
        range: [ORANGE, BLUE]
      },
    ],
    axes: [
      numberAxis(x, 'Share of the variance that lies between classes'),
      {scale: 'y', orient: 'left', title: 'Quantity'}
    ],
    legends: [{fill: 'colour', symbolType: 'square', title: 'Describes', offset: 36}],
    marks: [
      mark('rect', 'rows', {
        x: {scale: 'x', value: 0},
        x2: scaled('x', 'value'),
        yc: y,
        height: {scale: 'y', band: 1},
        fill: scaled('colour', 'kind')
      }),
      mark('text', 'rows', {
        x: scaled('x', 'value', {offset: 4}),
        y,
        baseline: value('middle'),
        text: {signal: `format(datum.value, '.2f')`}
      }),
    ],
  };
}

/** Each of `series` is a name and a column of the rows. */
function curveChart(title, axis, rows, series, logarithmic) {
  const values = series
                     .flatMap(
                         ([name, column]) => rows.map(
                             (row) => ({name, step: row.step, value: row[column] ?? null})))
                     .filter((point) => point.value !== null);
  const x = {name: 'x', domain: [0, Math.max(...rows.map((row) => row.step))], range: 'width'};
  const y = numberScale('y', values.map((point) => point.value), logarithmic);
  const place = {x: scaled('x', 'step'), y: scaled('y', 'value')};
  return {
    title,
    width: HALF,
    height: 220,
    data: [{name: 'rows', values}],
    scales: [
      x, y,
      {name: 'colour', type: 'ordinal', domain: series.map(([name]) => name), range: [BLUE, ORANGE]}
    ],
    axes: [numberAxis(x, 'Step'), numberAxis(y, axis)],
    legends: series.length > 1 ?
        [{stroke: 'colour', symbolType: 'stroke', orient: 'bottom', direction: 'horizontal'}] :
        [],
    marks: [{
      type: 'group',
      from: {facet: {name: 'curve', data: 'rows', groupby: 'name'}},
      marks: [mark('line', 'curve', {
        ...place,
        stroke: scaled('colour', 'name'),
        strokeWidth: value(1.5),
        strokeCap: value('round')
      })],
    }],
  };
}

/** Rows of x, y, cluster and tip. Each class's number is at its median. */
function mapChart(points, name) {
  const [x, y] = ['x', 'y'].map(
      (axis) => ({...numberScale(axis, points.map((point) => point[axis])), type: 'linear'}));
  const centres = CLASSES.map((cluster) => points.filter((point) => point.cluster === cluster))
                      .filter((own) => own.length)
                      .map((own) => {
                        const median = (axis) =>
                            own.map((point) => point[axis]).sort((a, b) => a - b)[own.length >> 1];
                        return {cluster: own[0].cluster, x: median('x'), y: median('y')};
                      });
  const place = {x: scaled('x', 'x'), y: scaled('y', 'y'), fill: scaled('colour', 'cluster')};
  return {
    title: 'The map by class',
    width: FULL,
    height: 600,
    data: [{name: 'points', values: points}, {name: 'centres', values: centres}],
    scales: [x, y, CLASS_COLOUR],
    axes: [numberAxis(x, `${name}_x`), numberAxis(y, `${name}_y`)],
    marks: [
      mark(
          'symbol', 'points', {...place, size: value(22), opacity: value(0.7), tooltip: TIP},
          {aria: false}),
      mark(
          'symbol', 'centres', {...place, size: value(110), stroke: value('#1c2128')},
          {name: 'medians'}),
      mark(
          'text', 'medians',
          {text: {field: 'datum.cluster'}, fontSize: value(14), fontWeight: value('bold')}, {
            transform: [
              {type: 'label', size: {signal: '[width, height]'}, offset: [1, 1, 1, 1, 1, 1, 1, 1]}
            ]
          }),
    ],
  };
}
