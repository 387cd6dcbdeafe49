// The drift page, on which operators see how the flows are doing and step in. It runs in the browser, and gets all its
// data from the drift API. `views/` has a file for each screen, `parts/` their building blocks, `state/` the fetching
// and navigation, and `input/` the reading of what users type and paste. This file is the frame around the views.

import { render, type VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import * as api from './api';
import { ActionDialogProvider } from './parts/action';
import { NoticeBox, StatusBadge } from './parts/basics';
import { keepKeyboardFocusWithin } from './parts/focus';
import { usePolledData } from './state/live';
import { FlowOverviewsContext, useFlowOverviews, overallStatusBadge } from './state/overview';
import { hrefForView, currentPageLocation, type PageLocation, usePageLocation } from './state/place';
import { PAGE_MENU_ITEMS, VIEWS_BY_PATH } from './views';
import { PageSearchField } from './views/search';

const OVERVIEW_EVERY_MS = 5000;
const firstPlace = currentPageLocation();

function Header({ place }: { place: PageLocation }): VNode {
  const overview = useFlowOverviews();
  const [tone, verdict] = overallStatusBadge(overview);
  const current = (view: string): 'page' | undefined => (view === place.view ? 'page' : undefined);
  useEffect(() => {
    document.title = `${verdict} · hendelsesflyt`;
  }, [verdict]);
  return (
    <header>
      <a class="name" href="#/">
        hendelsesflyt
      </a>
      <PageSearchField key={place.key} />
      <nav aria-label="Pages">
        <a href="#/" aria-current={current('')} title={verdict}>
          <StatusBadge of={[tone, 'Status']} />
        </a>
        {PAGE_MENU_ITEMS.filter(({ flyt }) => !flyt || overview.data?.[flyt]).map(({ view, name }) => (
          <a key={view} href={hrefForView(view)} aria-current={current(view)}>
            {name}
          </a>
        ))}
        <a href="/swagger">Swagger</a>
      </nav>
    </header>
  );
}

function Main({ place }: { place: PageLocation }): VNode {
  const element = useRef<HTMLElement>(null);
  const [crash] = useErrorBoundary() as [unknown, unknown];
  useLayoutEffect(() => {
    // A screen reader is told of the new view, unless the view or the search field has taken the focus.
    if (place === firstPlace || document.activeElement?.closest('main, search')) return;
    element.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  const View = VIEWS_BY_PATH.get(place.view) ?? NoSuchView;
  return (
    <main tabIndex={-1} ref={element}>
      {crash ? (
        <NoticeBox tone="bad" title="The page could not show this" role="alert">
          The service may have been upgraded. Reload the page.
        </NoticeBox>
      ) : (
        <ActionDialogProvider>
          <View id={place.id} query={place.query} />
        </ActionDialogProvider>
      )}
    </main>
  );
}

const NoSuchView = (): VNode => <h1>There is no such page</h1>;

function Page(): VNode {
  const place = usePageLocation();
  return (
    <FlowOverviewsContext.Provider value={usePolledData(api.fetchFlowOverviews, OVERVIEW_EVERY_MS)}>
      <Header place={place} />
      <Main key={place.key} place={place} />
    </FlowOverviewsContext.Provider>
  );
}

const root = document.getElementById('page') as HTMLElement;
keepKeyboardFocusWithin(root);
render(<Page />, root);
