// Shows the view that the address names. A view is a function from an id and a filter to what is shown.

import { flows } from './api.js';
import { button, failure, heading, link, note, shown } from './dom.js';
import { home } from './home.js';

const loadViews = () => import('./views.js');

const searchField = document.querySelector('#search input');
const main = document.querySelector('main');

/** The last search. It is kept here and nowhere else, since it may be an ident. */
let searched = '';

async function searchView() {
  if (!searched) return home();
  const { search } = await loadViews();
  const found = await search(searched);
  if (typeof found !== 'string') return found;
  history.replaceState(null, '', found);
  return currentView();
}

async function currentView() {
  const [path, query] = location.hash.slice(2).split('?');
  const [name, id = ''] = path.split('/');
  if (!name) return home();
  if (name === 'soek') return searchView();
  const { VIEWS } = await loadViews();
  return (VIEWS.get(name) ?? home)(decodeURIComponent(id), Object.fromEntries(new URLSearchParams(query)));
}

let latest;

async function show({ done, focus = true } = {}) {
  const mine = (latest = Symbol());
  main.ariaBusy = 'true';
  const content = await currentView().catch((error) => [
    heading(error.status === 404 ? 'Not found' : 'That did not work'),
    failure(error),
  ]);
  // A slow answer must not replace the view that the user has gone on to.
  if (mine !== latest) return;
  const receipt = done && Object.assign(note('good', `Done: ${done}. `), { role: 'status' });
  receipt?.append(button('Refresh', () => show()));
  main.replaceChildren(...shown([receipt, content]));
  main.ariaBusy = 'false';
  if (focus) main.focus();
}

async function showNavigation() {
  const running = await flows().catch(() => []);
  document
    .querySelector('nav')
    .replaceChildren(
      ...shown([
        link('#/', 'Status'),
        running.includes('abonnent') && link('#/many', 'Many events'),
        link('#/dead-letters', 'Dead letters'),
        running.includes('arbeidsflyt') && link('#/avvik', 'Differences'),
        link('#/audit', 'Who has looked'),
        link('/swagger', 'Swagger'),
      ]),
    );
}

document.querySelector('#search').addEventListener('submit', (event) => {
  event.preventDefault();
  searched = searchField.value;
  history.pushState(null, '', '#/soek');
  show();
});
// A link to the view that is already open shows it anew.
document.addEventListener(
  'click',
  ({ target }) => target.closest('a')?.hash === (location.hash || '#/') && show(),
);
addEventListener('hashchange', () => show());
addEventListener('changed', ({ detail }) => show({ done: detail }));

await show({ focus: false });
await showNavigation();
// Not at the first click, by when a deploy may have changed them.
await loadViews();
