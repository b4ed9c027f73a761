// Asking the server, and the pieces of a page. Text goes in as text nodes only, never as markup.
const TOKEN = new URLSearchParams(location.search).get('token');
const element = (id) => document.getElementById(id);

function add(parent, tag, text = '', className = '') {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  child.className = className;
  return child;
}

function say(text, fault = false) {
  element('status').textContent = text;
  element('status').className = fault ? 'fault' : '';
}

/** A handler whose failure is shown to the user. */
const reported = (work) => async (...given) => {
  try {
    await work(...given);
  } catch (error) {
    say(error.message, true);
  }
};

async function request(question, body) {
  // Only these wait for work that may take minutes.
  const patient = ['points', 'column', 'strangest', 'export'].includes(question);
  const response = await fetch(`/api/${question}?token=${encodeURIComponent(TOKEN)}`, {
                     method: 'POST',
                     body: JSON.stringify(body),
                     signal: patient ? null : AbortSignal.timeout(60000),
                   }).catch(({name}) => {
    throw new Error(
        name === 'TimeoutError' ?
            'The explorer has not answered for a minute.' :
            'The explorer has stopped. Start it again, and open its new address.');
  });
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response;
}

const ask = async (question, body = {}) => (await request(question, body)).json();

/** For an answer that is a line of JSON, and then `numbers` of this type. */
async function askNumbers(question, body, Type) {
  const bytes = new Uint8Array(await (await request(question, body)).arrayBuffer());
  const end = bytes.indexOf(10);
  return {
    ...JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))),
    numbers: new Type(bytes.buffer.slice(end + 1))
  };
}

/** Asks about many rows at once, and remembers the latest answers. `pick` takes one row's. */
function remembering(question, pick) {
  const known = new Map();
  return (rows) => {
    for (const old of known.size > 4000 ? [...known.keys()].slice(0, 2000) : []) {
      known.delete(old);
    }
    const wanted = rows.filter((row) => !known.has(row));
    for (let first = 0; first < wanted.length; first += 240) {
      const part = wanted.slice(first, first + 240);
      const answer = ask(question, {rows: part});
      answer.catch(() => part.forEach((row) => known.delete(row)));
      part.forEach((row, i) => known.set(row, answer.then((all) => pick(all, i))));
    }
    return Promise.all(rows.map((row) => known.get(row)));
  };
}

const factsOf = remembering(
    'galaxies',
    (columns, i) =>
        Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, cells[i]])));

/** Each is a data URL, or empty. */
const picturesOf = remembering('pictures', ({urls, lack}, i) => {
  if (lack) {
    say(`There are no pictures: ${lack}. --images gives them.`, true);
  }
  return urls[i] ?? '';
});
