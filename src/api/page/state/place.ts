// Where the user is. Each entry in the browser's history has a memory of its own, so Back finds a view as it was left.
// The memory is never stored, since it can hold idents: it ends with the tab, or a reload.

import { useLayoutEffect, useState } from 'preact/hooks';
import { type QueryParams, pathWithQuery } from '../http';

const MAX_REMEMBERED = 50;

export interface ViewProps {
  id: string;
  query: Record<string, string>;
}

export interface PageLocation extends ViewProps {
  key: string;
  view: string;
  memory: Map<string, unknown>;
}

const memories = new Map<string, PageLocation['memory']>();

function enter(remembered: object = {}): PageLocation {
  const key = (history.state as string | null) ?? String(Math.random());
  history.replaceState(key, '');
  const memory = memories.get(key) ?? new Map(Object.entries(remembered));
  memories.delete(key);
  memories.set(key, memory);
  for (const oldest of [...memories.keys()].slice(0, -MAX_REMEMBERED)) memories.delete(oldest);

  const [path = '', query] = location.hash.slice(2).split('?');
  const [view = '', id = ''] = path.split('/');
  // Unlike decodeURIComponent, this takes a mangled address too.
  const decoded = new URLSearchParams(`id=${id}`).get('id') ?? '';
  return { key, view, id: decoded, query: Object.fromEntries(new URLSearchParams(query)), memory };
}

let place = enter();
let redraw = (): void => undefined;

export const currentPageLocation = (): PageLocation => place;

/** The address of a view. `id` and `query` go into the browser's history, so they must never hold an ident. */
export const hrefForView = (view: string, id?: string | number, query?: QueryParams): string =>
  pathWithQuery(id === undefined ? `#/${view}` : `#/${view}/${encodeURIComponent(id)}`, query);

/** `remembered` is what the new view finds with `useStateAcrossNavigation`. */
export function navigateTo(href: string, { remembered = {}, replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', href);
  place = enter(remembered);
  redraw();
}

addEventListener('popstate', () => {
  place = enter();
  redraw();
});

// Links are followed here, so that one to the view that is open shows it anew.
addEventListener('click', (event) => {
  const href = (event.target as Element).closest('a')?.getAttribute('href');
  if (!href?.startsWith('#/') || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  navigateTo(href, { replace: href === (location.hash || '#/') });
});

/** For the root alone, which is drawn again when the place or its memory changes. */
export function usePageLocation(): PageLocation {
  const [, setDrawn] = useState({});
  useLayoutEffect(() => {
    redraw = () => setDrawn({});
  }, []);
  return place;
}

/** State that belongs to the view. It can be set after the user has left, and is there when they come back. */
export function useStateAcrossNavigation<Value>(
  name: string,
  initial: Value,
): [Value, (value: Value) => void] {
  const { memory } = place;
  const keep = (value: Value): void => {
    memory.set(name, value);
    redraw();
  };
  return [memory.has(name) ? (memory.get(name) as Value) : initial, keep];
}
