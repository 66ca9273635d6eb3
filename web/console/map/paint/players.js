/** @import { Frame } from './pen.js' */
import { number } from '../../ui/format.js';
import { crowdRadius } from '../crowds.js';
import { circle, font, INK, label, labelSpace } from './pen.js';

/** With more on the screen, names would be all that one sees. */
const MAX_NAMED = 24;
/** More are drawn as specks, which cost less and leave the regions to be seen. */
const MAX_ROUND = 400;
const MARGIN_PIXELS = 30;

/** @param {Frame} frame */
export function paintLoners({ pen, camera, scene, selection, now }) {
  const { crowds, loners } = scene.groups(camera.scale);
  const seen = loners.filter(({ position }) => camera.sees(position, MARGIN_PIXELS));
  const dots = seen.map((player) => ({ player, ...camera.toScreen(scene.positionOf(player, now)) }));
  if (dots.length > MAX_ROUND) {
    pen.fillStyle = `${INK.bright}a0`;
    return dots.forEach(({ x, y }) => pen.fillRect(x - 1, y - 1, 2, 2));
  }
  pen.fillStyle = INK.bright;
  for (const dot of dots) {
    circle(pen, dot, 2.5);
    pen.fill();
  }
  if (dots.length > MAX_NAMED || crowds.some(({ position }) => camera.sees(position))) return;
  const hasRoom = labelSpace();
  for (const { player, x, y } of dots) {
    if (player.id !== selection.mark?.id && hasRoom(x, y, player.name)) label(pen, player.name, x + 7, y);
  }
}

/** @param {Frame} frame */
export function paintCrowds({ pen, camera, scene }) {
  Object.assign(pen, { font: font(700), textAlign: 'center', strokeStyle: `${INK.bright}38`, lineWidth: 5 });
  for (const { position, count } of scene.groups(camera.scale).crowds) {
    if (!camera.sees(position, MARGIN_PIXELS)) continue;
    const at = camera.toScreen(position);
    circle(pen, at, crowdRadius(count) - 1);
    pen.stroke();
    pen.fillStyle = '#dbe3ee';
    pen.fill();
    pen.fillStyle = INK.night;
    pen.fillText(number(count), at.x, at.y + 0.5);
  }
}

/** The entity that is selected. In a crowd, it is a ring that leaves the count clear. @param {Frame} frame */
export function paintMark({ pen, camera, scene, selection: { mark }, now }) {
  if (mark?.zone !== scene.zone) return;
  const position = scene.positionOf(scene.players.get(mark.id) ?? mark, now);
  const crowd = scene.crowdAt(position, camera.scale);
  const [at, radius] = [
    camera.toScreen(crowd?.position ?? position),
    crowd ? crowdRadius(crowd.count) + 1 : 4,
  ];
  circle(pen, at, radius);
  Object.assign(pen, { fillStyle: INK.gold, strokeStyle: INK.gold, lineWidth: 3, font: font(700) });
  pen.stroke();
  if (!crowd) pen.fill();
  pen.fillStyle = `${INK.night}e0`;
  pen.fillRect(at.x + radius + 5, at.y - 9, pen.measureText(mark.name).width + 10, 17);
  label(pen, mark.name, at.x + radius + 10, at.y, { colour: INK.gold, weight: 700 });
}
