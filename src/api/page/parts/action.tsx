// A change to one thing: a button, a dialog that explains it and asks why, and a receipt.

import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { mayHaveChangedDespiteError } from '../http';
import { refreshPolledData } from '../state/live';
import { type ChildrenProps, NoticeBox, LayoutRow, renderOsloTime } from './basics';
import { ErrorNotice } from './failure';
import { FocusOnMount } from './focus';
import { OperatorReasonField, type FormField, PageForm, requireOperatorReason, SubmitButton } from './form';

export interface ActionButtonProps {
  name: string;
  explanation: ComponentChildren;
  /** What else the change leads to, which must be read before confirming. */
  notice?: ComponentChildren;
  /** A choice that the change needs. */
  choice?: (field: FormField) => VNode;
  /** Makes the change, and says what has happened so far. It must be safe to call again after a lost reply. */
  perform: (begrunnelse: string, choice: string) => Promise<string>;
}

const Open = createContext<(change: ActionButtonProps) => void>(() => undefined);

/** The dialog keeps the change as it was when the button was pressed, whatever the view learns meanwhile. */
export function ActionButton(change: ActionButtonProps): VNode {
  const open = useContext(Open);
  return (
    <button type="button" aria-haspopup="dialog" onClick={() => open(change)}>
      {change.name}
    </button>
  );
}

function Dialog({ change, onEnd }: { change: ActionButtonProps; onEnd: (receipt?: VNode) => void }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const [begrunnelse, setBegrunnelse] = useState('');
  const [choice, setChoice] = useState('');
  const [{ busy, error, unsure }, setAttempt] = useState<{ busy?: true; error?: unknown; unsure?: unknown }>(
    {},
  );
  useLayoutEffect(() => element.current?.showModal(), []);

  /** An edit clears the error that the old values gave. Values cannot be edited while the change is under way. */
  const fieldOf = (value: string, set: FormField['set']): FormField => ({
    value,
    set(edited) {
      if (!busy) set(edited);
      setAttempt({ busy });
    },
  });

  async function confirm(): Promise<void> {
    setAttempt({ busy: true, unsure });
    try {
      const receipt = await change.perform(requireOperatorReason(begrunnelse), choice);
      onEnd(
        <NoticeBox tone="plain" title={receipt}>
          At {renderOsloTime(Date.now())}.
        </NoticeBox>,
      );
    } catch (failure) {
      setAttempt({ error: failure, unsure: mayHaveChangedDespiteError(failure) ? failure : unsure });
      // The browser lets a second Escape close it, even while it is busy.
      if (!element.current) onEnd(<ErrorNotice error={failure} />);
    }
    refreshPolledData();
  }

  const leave = (): void =>
    onEnd(
      unsure ? (
        <ErrorNotice error={unsure} advice="See below whether it was, before you ask for it anew." />
      ) : undefined,
    );

  return (
    <dialog
      ref={element}
      aria-label={change.name}
      onCancel={(event) => busy && event.preventDefault()}
      onClose={leave}
    >
      <h2>{change.name}</h2>
      <p>{change.explanation}</p>
      {change.notice}
      <PageForm onSubmit={confirm}>
        {/* A repeat must be the very same request. */}
        <fieldset disabled={unsure !== undefined}>
          {change.choice?.(fieldOf(choice, setChoice))}
          <OperatorReasonField field={fieldOf(begrunnelse, setBegrunnelse)} />
        </fieldset>
        {error !== undefined && <ErrorNotice error={error} advice="It is safe to confirm again." />}
        <LayoutRow>
          <SubmitButton busy={busy}>{unsure ? 'Confirm again' : 'Confirm'}</SubmitButton>
          <button type="button" aria-disabled={busy} onClick={() => busy ?? element.current?.close()}>
            {unsure ? 'Close' : 'Cancel'}
          </button>
        </LayoutRow>
      </PageForm>
    </dialog>
  );
}

/** Goes around a view, so that its dialog and its receipt end when the user leaves it. */
export function ActionDialogProvider({ children }: ChildrenProps): VNode {
  const [opened, setOpened] = useState<{ key: number; change: ActionButtonProps }>();
  const [receipt, setReceipt] = useState<{ key: number; note: VNode }>();
  function end(note?: VNode): void {
    // The browser tells of a close a moment later, when the next dialog may be open.
    setOpened((now) => (now === opened ? undefined : now));
    if (note) setReceipt({ key: Date.now(), note });
  }
  return (
    <Open.Provider value={(change) => setOpened({ key: Math.random(), change })}>
      <div class="receipt">{receipt && <FocusOnMount key={receipt.key}>{receipt.note}</FocusOnMount>}</div>
      {children}
      {opened && <Dialog key={opened.key} change={opened.change} onEnd={end} />}
    </Open.Provider>
  );
}
