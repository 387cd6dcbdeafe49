import { daysAgo } from '../support/personhendelser';
import { onTheDriftPage } from './drift-page';

// What the page says before a discard reaches other events of a chain.

const here = onTheDriftPage();
const { act, allAre, choose, click, die, fill, happen, look, search, shows, somebody } = here;

/** A death that the pause holds, and an event that follows it. */
async function deathAnd(endringstype: string) {
  await here.drift('/flyter/abonnent/pause', { begrunnelse: 'Feil fra registeret' });
  const fnr = somebody();
  const death = await die(fnr);
  await allAre([death], "venter_paa = 'PAUSE'");
  const later = {
    type: 'dødshendelse',
    endringstype,
    fnr,
    doedsdato: daysAgo(2),
    tidligereHendelseId: death,
  };
  return { fnr, death, successor: await happen(later) };
}

async function discardDialogOf(id: string, name: string) {
  await search(id);
  await click('Discard');
  const text = await here.page.getByRole('dialog').innerText();
  await look(name);
  await click('Cancel');
  return text.replace(/\s+/g, ' ');
}

test('it names the event that goes out if a correction is discarded, and the correction that a death takes along', async () => {
  const { fnr, death, successor } = await deathAnd('KORRIGERT');
  await allAre([successor], "venter_paa = 'PAUSE'");
  expect(await discardDialogOf(successor, 'discard-correction')).toMatch(
    new RegExp(`1 earlier event will then go out.*Death, new \\(${death.slice(0, 8)}\\)`),
  );

  await click('Many events', 'link');
  await choose('Action', 'Discard');
  await fill('List of idents', fnr);
  await choose('Change', 'new');
  await fill('Begrunnelse', 'Feil');
  await click('Dry run');
  await shows('1 later event is taken along');
  await look('discard-with-correction');
  await click('Confirm: Discard 2 events');
  await allAre([death, successor], "utfall = 'FORKASTET'");
});

test('an annulment that has ended can be discarded, and the page names the death to reopen', async () => {
  const { death, successor } = await deathAnd('ANNULLERT');
  await allAre([death], "utfall = 'ERSTATTET'");
  expect(await discardDialogOf(successor, 'discard-annulment')).toMatch(
    new RegExp(`will go out only if reopened.*${death.slice(0, 8)}`),
  );
  await act('Discard', 'Annulleringen er feil');
  await shows('reopen that one');
  await search(death);
  await shows('Death, new');
  await act('Reopen', 'Dødsfallet er riktig');
  await allAre([death], 'utfall IS NULL');
});
