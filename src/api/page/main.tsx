// The drift page, on which operators see how the flows are doing and step in. It runs in the browser, and gets all its
// data from the drift API. `views/` has a file for each screen, `parts/` their building blocks, `state/` the fetching
// and navigation, and `input/` the reading of what users type and paste. This file is the frame around the views.

import { render, type VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import * as api from './api';
import { Actions } from './parts/action';
import { Note, State } from './parts/basics';
import { keepFocusWithin } from './parts/focus';
import { useLive } from './state/live';
import { OverviewContext, useOverview, verdictOf } from './state/overview';
import { address, currentPlace, type Place, usePlace } from './state/place';
import { MENU, VIEWS } from './views';
import { SearchField } from './views/search';

const OVERVIEW_EVERY_MS = 5000;
const firstPlace = currentPlace();

function Header({ place }: { place: Place }): VNode {
  const overview = useOverview();
  const [tone, verdict] = verdictOf(overview);
  const current = (view: string): 'page' | undefined => (view === place.view ? 'page' : undefined);
  useEffect(() => {
    document.title = `${verdict} · hendelsesflyt`;
  }, [verdict]);
  return (
    <header>
      <a class="name" href="#/">
        hendelsesflyt
      </a>
      <SearchField key={place.key} />
      <nav aria-label="Pages">
        <a href="#/" aria-current={current('')} title={verdict}>
          <State of={[tone, 'Status']} />
        </a>
        {MENU.filter(({ flyt }) => !flyt || overview.data?.[flyt]).map(({ view, name }) => (
          <a key={view} href={address(view)} aria-current={current(view)}>
            {name}
          </a>
        ))}
        <a href="/swagger">Swagger</a>
      </nav>
    </header>
  );
}

function Main({ place }: { place: Place }): VNode {
  const element = useRef<HTMLElement>(null);
  const [crash] = useErrorBoundary() as [unknown, unknown];
  useLayoutEffect(() => {
    // A screen reader is told of the new view, unless the view or the search field has taken the focus.
    if (place === firstPlace || document.activeElement?.closest('main, search')) return;
    element.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  const View = VIEWS.get(place.view) ?? NoSuchView;
  return (
    <main tabIndex={-1} ref={element}>
      {crash ? (
        <Note tone="bad" title="The page could not show this" role="alert">
          The service may have been upgraded. Reload the page.
        </Note>
      ) : (
        <Actions>
          <View id={place.id} query={place.query} />
        </Actions>
      )}
    </main>
  );
}

const NoSuchView = (): VNode => <h1>There is no such page</h1>;

function Page(): VNode {
  const place = usePlace();
  return (
    <OverviewContext.Provider value={useLive(api.overview, OVERVIEW_EVERY_MS)}>
      <Header place={place} />
      <Main key={place.key} place={place} />
    </OverviewContext.Provider>
  );
}

const root = document.getElementById('page') as HTMLElement;
keepFocusWithin(root);
render(<Page />, root);
