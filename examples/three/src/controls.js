import { showNotice } from './hud.js';

/** @import { Client } from '@marchland/client' */
/** @import { FollowCamera } from './camera.js' */

const RADIANS_A_PIXEL = 0.005;

/** Turns the keyboard and the mouse into steering and commands. */
export class Controls {
  #client;
  #camera;
  /** By their place on the keyboard, so WASD is the same four keys in any layout. @type {Set<string>} */
  #held = new Set();

  /** @param {Client} client @param {FollowCamera} camera @param {HTMLElement} canvas */
  constructor(client, camera, canvas) {
    this.#client = client;
    this.#camera = camera;
    addEventListener('keydown', ({ code, repeat }) => {
      if (repeat) return;
      this.#held.add(code);
      this.steer(code === 'Space');
      if (code === 'KeyE') this.#harvest();
    });
    addEventListener('keyup', ({ code }) => this.#held.delete(code));
    addEventListener('blur', () => {
      this.#held.clear();
      // A hidden tab gets no frame in which to stop.
      this.steer();
    });
    canvas.addEventListener('pointerdown', ({ pointerId }) => canvas.setPointerCapture(pointerId));
    canvas.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
      if (buttons) camera.turn(-movementX * RADIANS_A_PIXEL, movementY * RADIANS_A_PIXEL);
    });
    canvas.addEventListener('wheel', ({ deltaY }) => camera.zoom(1.001 ** deltaY), { passive: true });
  }

  /** The keys go by the camera, and the server wants a direction in the world. */
  steer(jump = false) {
    /** @type {(more: string, less: string) => number} */
    const axis = (more, less) => Number(this.#held.has(more)) - Number(this.#held.has(less));
    const [ahead, right] = [axis('KeyW', 'KeyS'), axis('KeyD', 'KeyA')];
    const [sin, cos] = [Math.sin(this.#camera.yaw), Math.cos(this.#camera.yaw)];
    this.#client.steer({
      x: ahead * sin - right * cos,
      y: axis('Space', 'KeyC'),
      z: ahead * cos + right * sin,
      sprint: this.#held.has('ShiftLeft') || this.#held.has('ShiftRight'),
      jump,
    });
  }

  #harvest() {
    const { replica, own, catalogue } = this.#client;
    const object = replica.objectsNear(own.position, catalogue.reach).find(({ depleted }) => !depleted);
    if (object) this.#client.harvest(object.id).catch((error) => showNotice(error.message));
    else showNotice('Nothing to harvest is in reach.');
  }
}
