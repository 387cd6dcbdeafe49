import type { VNode } from 'preact';
import { useRequestAcrossNavigation } from '../state/request';
import { LayoutRow } from './basics';
import { ErrorNotice } from './failure';

/** The browser has begun to save the file by then. */
const KEEP_MS = 60_000;

function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/** A link cannot ask for `text/csv`, so the page fetches the file. Nothing is saved unless all of it has come. */
export function DownloadCsvButton({ name, load }: { name: string; load: () => Promise<Blob> }): VNode {
  const { run, pending, error } = useRequestAcrossNavigation('download');
  const download = (): void => void (pending ?? run(async () => save(await load(), name)));
  return (
    <>
      <LayoutRow>
        <button type="button" aria-disabled={pending} onClick={download}>
          Download as CSV
        </button>
        <span class="quiet" role="status">
          {pending ? 'Fetching …' : 'All that match, without idents.'}
        </span>
      </LayoutRow>
      {error !== undefined && <ErrorNotice error={error} />}
    </>
  );
}
