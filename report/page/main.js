for (const [name, draw] of Object.entries({
       top: drawTop,
       found: drawFound,
       map: drawMap,
       strangest: drawStrangest,
       types: drawTypes,
       tree: drawTree,
       classes: drawClasses,
       structure: drawStructure,
       labels: drawLabels,
       checks: drawChecks,
       model: drawModel,
       run: drawRun
     })) {
  const section = document.getElementById(name);
  report.notes.filter(([where]) => where === name)
      .forEach(([, text]) => add(section, 'p', text, 'note'));
  draw(section);
}
Promise.all(drawings).then(() => document.body.classList.add('drawn'));
