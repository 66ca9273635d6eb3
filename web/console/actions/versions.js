/** @import { GameStatus, Impact } from '../api/types.js' */
/** @import { Action } from './confirm.js' */
import { call, get, Refusal } from '../api/client.js';
import { live } from '../live/live.js';
import { element } from '../ui/dom.js';
import { counted, number, sentence, size, spaced } from '../ui/format.js';
import { shortId } from '../ui/short-ids.js';
import { hint, notice, section, table } from '../ui/widgets.js';
import { confirmAction } from './confirm.js';
import { fieldGroup, labelled } from './fields.js';
import { encode, gameFiles, sizeOf } from './game-folder.js';

/** @typedef {(query: Record<string, boolean>) => Promise<GameStatus & { impact: Impact }>} Send */

const NOTHING_CHANGED = 'Nothing has changed.';

export function publish() {
  const [folder, summary] = [
    element('input', { type: 'file', webkitdirectory: true, required: true }),
    hint(),
  ];
  // Asked anew on Check, since someone else may have published other art meanwhile.
  const chosen = async () => gameFiles([...(folder.files ?? [])], (await get(['game', 'assets'])).assets);
  folder.onchange = async () => {
    summary.textContent = await chosen().then(
      ({ files }) => `${counted(files.length, 'file')} to send, ${size(sizeOf(files))}`,
      (cause) => sentence(Refusal.from(cause).message),
    );
  };
  confirmAction({
    title: 'Publish a game',
    consequence: 'First the server checks the game, and says what it would change. Nothing changes yet.',
    verb: 'Check',
    fields: [fieldGroup('files', labelled('The folder that holds game.toml', folder), summary)],
    ifInDoubt: NOTHING_CHANGED,
    async perform() {
      // The files are read once, so what is published is what has been checked.
      const { files, unchanged } = await chosen();
      const body = { files: await encode(files), unchanged };
      /** @type {Send} */
      const send = (query) => call('PUT', ['game'], { query, body, isSlow: true });
      const { impact } = await send({ dry_run: true });
      return switchVersion(send, impact, {
        title: 'Publish this version',
        consequence:
          'Every region switches to it, with nobody disconnected. It can be rolled back, but that does not ' +
          'bring back what it has moved or removed.',
        verb: 'Publish',
      });
    },
  });
}

export function rollBack() {
  /** @type {Send} */
  const send = (query) => call('POST', ['game', 'rollback'], { query, isSlow: true });
  confirmAction({
    title: 'Roll the game back',
    consequence: 'First the server says what the version before this one would change. Nothing changes yet.',
    verb: 'Check',
    ifInDoubt: NOTHING_CHANGED,
    async perform() {
      const { history, impact } = await send({ dry_run: true });
      const [earlier, latest] = history.slice(-2).map((hash) => shortId('game', hash));
      return switchVersion(send, impact, {
        title: `Roll back to ${earlier}`,
        consequence:
          `Every region switches from version ${latest} to ${earlier}, with nobody disconnected. What ` +
          'players have done meanwhile stays.',
        verb: 'Roll back',
        ifInDoubt: 'Look at the versions before you try again, or you may go back by two.',
      });
    },
  });
}

/**
 * The step after a dry run.
 * @type {(send: Send, impact: Impact, wording: Omit<Action, 'perform'>) => Action}
 */
function switchVersion(send, impact, wording) {
  const reshape = element('input', { type: 'checkbox', required: true });
  const consent = element('label', 'consent', reshape, 'Reshape: change the ground under the saved world');
  return {
    ...wording,
    isHarsh: true,
    fields: [...describe(impact), impact.changes.length > 0 && consent],
    async perform() {
      const { current } = await send({ reshape: reshape.checked });
      live.expectNewWorld();
      return `Version ${shortId('game', current)} is current.`;
    },
  };
}

/** @param {Impact} impact */
function describe({ changes, displaced, orphans }) {
  const ground = changes.map((change) => element('li', '', sentence(change)));
  const moved = displaced.map((it) => [it.zone, spaced(it.kind), spaced(it.fate), number(it.count)]);
  const orphaned = orphans.map(({ kind, id, count }) => [kind, id, number(count)]);
  return [
    ground.length > 0
      ? section('The ground changes', notice('warn', element('ul', 'rows', ...ground)))
      : notice('good', 'The ground stays as it is.'),
    moved.length > 0 && section('What moves or goes', table(['Zone', 'Kind', 'Fate', '#Count'], moved)),
    orphaned.length > 0
      ? section('Stored, but not defined by this version', table(['Kind', 'Id', '#Count'], orphaned))
      : notice('good', 'It defines everything that is stored.'),
  ];
}
