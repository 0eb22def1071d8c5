// Lays systems out in columns, so that every arrow points right.

export const nodeSize = { width: 146, height: 22 };
const spacing = { x: nodeSize.width + 22, y: nodeSize.height + 6 };

/**
 * Splits a phase into the sets of systems that arrows connect. The largest set comes first, and
 * each set is in schedule order.
 * @param {SystemInfo[]} systems
 */
export function connectedSets(systems) {
  /** @type {Set<string>[]} */
  let sets = [];
  for (const { name, after } of systems) {
    const joined = sets.filter((set) => after.some((other) => set.has(other)));
    sets = sets.filter((set) => !joined.includes(set));
    sets.push(new Set([...joined.flatMap((set) => [...set]), name]));
  }
  return sets
    .sort((a, b) => b.size - a.size)
    .map((set) => systems.filter(({ name }) => set.has(name)));
}

/**
 * Places each system one column to the right of its rightmost dependency. The system takes the
 * first free row at or below that dependency's row, so that a chain stays horizontal.
 * @param {SystemInfo[]} systems in schedule order, so each comes after its dependencies
 */
export function layOut(systems) {
  /** @type {Map<string, {column: number, row: number}>} */
  const slots = new Map();
  const taken = new Set();
  for (const { name, after } of systems) {
    const earlier = after
      .flatMap((other) => slots.get(other) ?? [])
      .sort((a, b) => b.column - a.column);
    const slot = {
      column: earlier.length > 0 ? earlier[0].column + 1 : 0,
      row: earlier[0]?.row ?? 0,
    };
    while (taken.has(`${slot.column} ${slot.row}`)) ++slot.row;
    taken.add(`${slot.column} ${slot.row}`);
    slots.set(name, slot);
  }
  const positions = new Map(
    [...slots].map(([name, { column, row }]) => [
      name,
      { x: column * spacing.x, y: row * spacing.y },
    ]),
  );
  const all = [...positions.values()];
  return {
    positions,
    width: Math.max(...all.map(({ x }) => x)) + nodeSize.width,
    height: Math.max(...all.map(({ y }) => y)) + nodeSize.height,
  };
}

/**
 * Returns the SVG path of an arrow, including its head.
 * @param {{x: number, y: number}} from @param {{x: number, y: number}} to
 */
export function arrow(from, to) {
  const [startX, startY] = [from.x + nodeSize.width, from.y + nodeSize.height / 2];
  const [endX, endY] = [to.x - 1, to.y + nodeSize.height / 2];
  const bend = (spacing.x - nodeSize.width) / 2;
  // An arrow that skips a column runs in the gap between two rows, so that it does not pass behind
  // a system.
  const gapY = endY + spacing.y / 2;
  const route =
    to.x - from.x > spacing.x
      ? `C ${startX + bend} ${startY} ${startX + bend} ${gapY} ${startX + 2 * bend} ${gapY} H ${endX - 2 * bend}` +
        ` C ${endX - bend} ${gapY} ${endX - bend - 4} ${endY} ${endX - 4} ${endY}`
      : `C ${startX + bend} ${startY} ${endX - bend - 4} ${endY} ${endX - 4} ${endY}`;
  return `M ${startX} ${startY} ${route} H ${endX} m -4 -3 l 4 3 l -4 3`;
}
