import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ChildrenProps } from './basics';

/** Takes the keyboard's focus when it appears. For what replaces the button that was pressed. */
export function FocusOnMount({ children }: ChildrenProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current?.focus(), []);
  return (
    <div tabIndex={-1} ref={element}>
      {children}
    </div>
  );
}

/**
 * A view changes by itself, and can so remove what has the focus. The browser would then start over from the
 * top of the page. This moves the focus to the nearest section that is left.
 */
export function keepKeyboardFocusWithin(root: HTMLElement): void {
  let holders: HTMLElement[] = [];
  root.addEventListener('focusin', (event) => {
    const isHolder = (target: EventTarget, i: number): boolean =>
      target instanceof HTMLElement && (i === 0 || target.matches('section, main'));
    holders = event.composedPath().filter(isHolder) as HTMLElement[];
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || holders[0]?.isConnected !== false) return;
    const nearest = holders.find(({ isConnected }) => isConnected);
    nearest?.setAttribute('tabindex', '-1');
    nearest?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
