import {
  CanvasTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  Fog,
  HemisphereLight,
  PerspectiveCamera,
  SRGBColorSpace,
  Scene,
  Vector3,
  WebGLRenderer,
} from 'three';
import { CSS2DRenderer } from 'three/addons/renderers/CSS2DRenderer.js';

import { byId } from './hud.js';

/** @import { Client } from '@marchland/client' */

const [ZENITH, HORIZON] = ['#3f8fe0', '#d5ecf7'];
const DEEP = '#1f6f94';
const UNDERWATER_METRES = 25;
const TO_SUN = new Vector3(25, 45, 40);
/** Shadows are cast this far around the character. */
const SHADOW_METRES = 40;

/** The renderer, the light and the air. */
export class Stage {
  scene = new Scene();
  camera = new PerspectiveCamera(55, 1, 0.2, 500);
  renderer = new WebGLRenderer({ canvas: byId('world'), antialias: true });
  #labels = new CSS2DRenderer({ element: byId('labels') });
  #sun = new DirectionalLight(0xfff0d8, 2.3);
  #fog = new Fog(HORIZON);
  #sky = paintSky();

  constructor() {
    const { shadow } = this.#sun;
    Object.assign(shadow.camera, { left: -SHADOW_METRES, right: SHADOW_METRES });
    Object.assign(shadow.camera, { bottom: -SHADOW_METRES, top: SHADOW_METRES });
    shadow.mapSize.setScalar(2048);
    shadow.normalBias = 0.06;
    this.renderer.shadowMap.enabled = this.#sun.castShadow = true;
    this.scene.add(this.#sun, this.#sun.target, new HemisphereLight(0xdcecff, 0xc4bb9a, 1.7));
    this.scene.fog = this.#fog;
    this.#resize();
    addEventListener('resize', () => this.#resize());
  }

  /** @param {Client} client @param {Vector3} focus */
  draw({ replica, viewDistance, zone }, focus) {
    const eye = this.camera.position;
    const isUnderwater = eye.y < (replica.waterAt(eye) ?? -Infinity);
    // The fog hides the edge of what the server sends.
    this.#fog.far = isUnderwater ? UNDERWATER_METRES : viewDistance * zone.chunkSize;
    this.#fog.near = isUnderwater ? 0 : 0.35 * this.#fog.far;
    this.#fog.color.set(isUnderwater ? DEEP : HORIZON);
    this.scene.background = isUnderwater ? this.#fog.color : this.#sky;
    this.#sun.target.position.copy(focus);
    this.#sun.position.copy(focus).add(TO_SUN);
    this.renderer.render(this.scene, this.camera);
    this.#labels.render(this.scene, this.camera);
  }

  #resize() {
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(innerWidth, innerHeight);
    this.#labels.setSize(innerWidth, innerHeight);
  }
}

function paintSky() {
  const canvas = new OffscreenCanvas(128, 64);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.fillStyle = pen.createLinearGradient(0, 18, 0, 31);
  pen.fillStyle.addColorStop(0, ZENITH);
  pen.fillStyle.addColorStop(1, HORIZON);
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const sky = new CanvasTexture(canvas, EquirectangularReflectionMapping);
  sky.colorSpace = SRGBColorSpace;
  return sky;
}
