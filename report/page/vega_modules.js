// Vega comes as one bundle, or from Debian as separate modules. The build wraps each file in a call
// to `provide`.
const providers = new Map();
const modules = new Map();

function provide(name, provider) { providers.set(name, provider); }

function load(name) {
  if (!modules.has(name)) {
    const module = {exports: {}};
    modules.set(name, module);
    providers.get(name)(module.exports, module, load);
  }
  return modules.get(name).exports;
}

function loadVega() {
  if (providers.has('vega')) {
    return load('vega');
  }
  for (const part of ['transforms', 'view-transforms', 'encode', 'hierarchy', 'label']) {
    Object.assign(load('vega-dataflow').transforms, load(`vega-${part}`));
  }
  return {View: load('vega-view').View, parse: load('vega-parser').parse};
}
