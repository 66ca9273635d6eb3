// Readers for character.proto.

import { AIMS } from './names.js';
import { enumeration, flag, integer, list, message, number, optional, table, text } from './readers.js';
import { values } from './value.js';

/** @param {unknown} micros */
const seconds = (micros) => integer(micros) / 1e6;

const amounts = table(number);

const sheetFields = message({
  stats: amounts,
  abilities: list(text),
  readyMicros: table(seconds),
  groups: table(text),
});

/** @param {unknown} sent */
export function sheet(sent) {
  const { readyMicros: readyAt, ...fields } = sheetFields(sent);
  return { ...fields, readyAt };
}

export const resources = message({ amounts });

const effectFields = message({ id: text, stacks: integer, endsMicros: seconds });

/** @param {unknown} sent */
function activeEffect(sent) {
  const { id, stacks, endsMicros } = effectFields(sent);
  return { id, stacks, endsAt: endsMicros || Infinity };
}

const castFields = message({ ability: text, endsMicros: seconds });

/** @param {unknown} sent */
function activeCast(sent) {
  const { ability, endsMicros: endsAt } = castFields(sent);
  return { ability, endsAt };
}

export const condition = message({
  equipment: table(text),
  effects: list(activeEffect),
  cast: optional(activeCast),
  containerSlots: integer,
});

export const namedType = message({ id: text, name: text });

export const effectType = message({
  id: text,
  name: text,
  maxStacks: integer,
  tags: list(text),
  data: values,
});

export const abilityType = message({
  id: text,
  name: text,
  aim: enumeration('AIM', AIMS),
  range: number,
  radius: number,
  cooldown: number,
  castTime: number,
  costs: amounts,
  friendly: flag,
  data: values,
});

export const itemDetails = message({ slots: list(text), add: amounts, multiply: amounts, data: values });
