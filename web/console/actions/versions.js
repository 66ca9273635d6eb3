/** @import { GameStatus } from '../api/types.js' */
import { call, Refusal } from '../api/client.js';
import { element } from '../ui/dom.js';
import { counted, sentence, short, size } from '../ui/format.js';
import { hint } from '../ui/widgets.js';
import { confirmAction } from './confirm.js';
import { fieldGroup, labelled } from './fields.js';
import { encode, gameFiles, sizeOf } from './game-folder.js';

export function publish() {
  const [folder, summary] = [
    element('input', { type: 'file', webkitdirectory: true, required: true }),
    hint(),
  ];
  const chosen = () => gameFiles([...(folder.files ?? [])]);
  folder.onchange = async () => {
    summary.textContent = await chosen().then(
      (files) => `${counted(files.length, 'file')}, ${size(sizeOf(files))}`,
      (cause) => sentence(Refusal.from(cause).message),
    );
  };
  confirmAction({
    title: 'Publish a game',
    consequence:
      'The server checks the game, and then every region switches to it, with nobody disconnected. It can ' +
      'be rolled back.',
    verb: 'Publish',
    isHarsh: true,
    fields: [fieldGroup('files', labelled('The folder that holds game.toml', folder), summary)],
    async perform() {
      const body = { files: await encode(await chosen()) };
      const { current } = await call('PUT', ['game'], { body, isSlow: true });
      return `Version ${short(current)} is current.`;
    },
  });
}

/** @param {GameStatus} status */
export function rollBack({ history }) {
  const [earlier, latest] = history.slice(-2).map(short);
  confirmAction({
    title: 'Roll the game back',
    consequence:
      `Every region switches from version ${latest} to ${earlier}, with nobody disconnected. What players ` +
      'have done meanwhile stays.',
    verb: 'Roll back',
    isHarsh: true,
    ifInDoubt: 'Look at the versions before you try again, or you may go back by two.',
    async perform() {
      const { current } = await call('POST', ['game', 'rollback']);
      return `Version ${short(current)} is current.`;
    },
  });
}
