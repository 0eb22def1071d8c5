// Parses terms such as `Red !Stunned HitPoints.left < 50 Squad.name = "first foot"
// MemberOf:4294967296`.

import { fieldNamed, parseId, parseValue } from "../values/fields.js";
import { world } from "../world.js";

/** @type {Record<string, string>} */
const operators = { "=": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE" };

/** @param {Selector} selector @param {string} name @param {string} operator @param {string} text */
function addComparison(selector, name, operator, text) {
  const op = `OP_${operators[operator]}`;
  const field = fieldNamed(name);
  if (!field) throw new Error(`there is no field ${name}`);
  selector.where.push({
    field: name,
    op,
    value: parseValue(field, /^".*"$/s.test(text) ? JSON.parse(text) : text),
  });
}

/** Unknown types are passed on, so that the daemon reports them. @param {string} text */
export function parseSelector(text) {
  /** @type {Selector} */
  const selector = { allOf: [], noneOf: [], related: [], where: [] };
  const term =
    /^(!?)([\w.]+)(?:\s*(!=|<=|>=|[=<>:])\s*("(?:[^"\\]|\\.)*"|[^\s,"=<>][^\s,"]*))?(?:[\s,]+|$)/;
  for (let rest = text.trim(); rest !== "";) {
    const [whole, negated, name, operator, value] = term.exec(rest) ?? [];
    if (!whole || (negated && operator))
      throw new Error(`cannot read the term at "${rest.slice(0, 40)}"`);
    if (operator === ":") selector.related.push({ type: name, target: parseId(value) });
    else if (operator) addComparison(selector, name, operator, value);
    else if (negated) selector.noneOf.push(name);
    else if (world.types.get(name)?.kind === "KIND_RELATION")
      selector.related.push({ type: name, anyTarget: true });
    else selector.allOf.push(name);
    rest = rest.slice(whole.length);
  }
  return selector;
}
