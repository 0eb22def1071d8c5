// Parses terms such as `Red !Stunned HitPoints.left < 50 Squad.name = "first foot"
// MemberOf:4294967296`.

import { parseId, parseValue } from "../values/fields.js";
import { isScalar, joinPath, shapeAt, splitPath, withoutOptional } from "../values/shapes.js";
import { world } from "../world.js";

/** @type {Record<string, string>} */
const operators = { "=": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE" };

/** In a path, a backslash lets any character be part of a key. */
const pathPattern = /(?:[^\s,"!=<>:\\]|\\.)+/.source;

/** Spells a path with only the backslashes that the daemon's own spelling has. @param {string} path */
const plainPath = (path) => splitPath(path).reduce(joinPath);

/** Reads the names of components and paths. @param {string} text */
export const parsePaths = (text) => (text.match(/(?:[^\s,\\]|\\.)+/g) ?? []).map(plainPath);

/** @param {Selector} selector @param {string} path @param {string} operator @param {string} text */
function addComparison(selector, path, operator, text) {
  const field = shapeAt(path);
  if (!field) throw new Error(`there is no field ${path}`);
  const shape = withoutOptional(field);
  const op = `OP_${operators[operator]}`;
  // A string is compared with the word "null" unless it is optional, and always if that is quoted.
  if (text === "null" && field.type !== "FIELD_TYPE_STRING") {
    selector.where.push({ field: path, op, value: null });
    return;
  }
  if (!isScalar(shape)) throw new Error(`${path} has parts; compare one of those`);
  const word = /^".*"$/s.test(text) ? JSON.parse(text) : text;
  const value = parseValue(shape, word, path.slice(path.indexOf(".") + 1));
  selector.where.push({ field: path, op, value });
}

/** Unknown types are passed on, so that the daemon reports them. @param {string} text */
export function parseSelector(text) {
  /** @type {Selector} */
  const selector = { allOf: [], noneOf: [], related: [], where: [] };
  const operand = /"(?:[^"\\]|\\.)*"|[^\s,"=<>][^\s,"]*/.source;
  const term = new RegExp(
    `^(!?)(${pathPattern})(?:\\s*(!=|<=|>=|[=<>:])\\s*(${operand}))?(?:[\\s,]+|$)`,
  );
  for (let rest = text.trim(); rest !== "";) {
    const [whole, negated, name, operator, value] = term.exec(rest) ?? [];
    if (!whole || (negated && operator))
      throw new Error(`cannot read the term at "${rest.slice(0, 40)}"`);
    if (operator === ":") selector.related.push({ type: name, target: parseId(value) });
    else if (operator) addComparison(selector, plainPath(name), operator, value);
    else if (negated) selector.noneOf.push(name);
    else if (world.types.get(name)?.kind === "KIND_RELATION")
      selector.related.push({ type: name, anyTarget: true });
    else selector.allOf.push(name);
    rest = rest.slice(whole.length);
  }
  return selector;
}
