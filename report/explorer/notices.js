// What has happened to the file of labels outside this page, and what the user may do about it.
const NOTICES = {
  gone: {text: 'that you gave are no longer in the file.', take: 'Restore', leave: 'Let them go'},
  changed: {text: 'have been changed in the file.', take: 'Change back', leave: 'Keep the changes'},
  foreign: {
    text: 'were given to other images with the same ids, and are left out.',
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
    add(notice, 'p', `${state[which].length} labels ${text}`);
    const rows = state[which].map(([row]) => row);
    add(notice, 'button', 'Show').onclick = reported(() => showRows(`Labels ${which}`, rows));
    for (const [title, taken] of [[take, true], [leave, false]].filter(([title]) => title)) {
      add(notice, 'button', title, taken ? 'take' : 'leave').onclick =
          reported(() => change('settle', {which, take: taken}).then(relearn));
    }
  }
  if (state.strangers > 0) {
    add(add(element('notices'), 'div', '', 'notice strangers'), 'p',
        `${state.strangers} rows of the file name no galaxy here, such as ` +
            `${state.first_stranger}. A spreadsheet may have rounded their ids.`);
  }
}
