// What has happened to the file of labels outside this page, and what the user may do about it.
const NOTICES = {
  gone: {text: 'Your labels that are no longer in the file', take: 'Restore', leave: 'Let them go'},
  changed: {
    text: 'Labels that have been changed in the file',
    take: 'Change back',
    leave: 'Keep the changes'
  },
  foreign: {
    text: 'Labels that were given to other images with the same ids, and are left out',
    take: 'They are of these galaxies',
  },
};

function drawNotices(state) {
  element('notices').replaceChildren();
  for (const [which, {text, take, leave}] of Object.entries(NOTICES)) {
    if (!state[which].length) {
      continue;
    }
    const notice = add(element('notices'), 'div', '', `notice ${which}`);
    add(notice, 'p', `${text}: ${state[which].length}`);
    const rows = state[which].map(([row]) => row);
    add(notice, 'button', 'Show').onclick = reported(() => showRows(`Labels ${which}`, rows));
    for (const [title, taken] of [[take, true], [leave, false]].filter(([title]) => title)) {
      add(notice, 'button', title, taken ? 'take' : 'leave').onclick =
          reported(() => change('settle', {which, take: taken}).then(() => relearn()));
    }
  }
  if (state.strangers > 0) {
    add(add(element('notices'), 'div', '', 'notice strangers'), 'p',
        `Rows of the file that name no galaxy here: ${state.strangers}. The first has the id ` +
            `${state.first_stranger}, which a spreadsheet may have changed.`);
  }
}
