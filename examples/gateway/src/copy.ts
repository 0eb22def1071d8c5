import type { Column__Output } from "./generated/orrery/v1/Column.js";
import type { Table__Output } from "./generated/orrery/v1/Table.js";
import type { ViewDelta__Output } from "./generated/orrery/v1/ViewDelta.js";

type Cell = boolean | number | string | Buffer | undefined;

/** The fields of each entity in a view, by the entity's id: `copy.get(id)["Position.at.x"]`. */
export type Copy = Map<string, Record<string, Cell>>;

/** A column fills only the list that fits its field's type. */
function cellsOf(c: Column__Output): Cell[] {
  const lists = [c.floats, c.doubles, c.ints, c.uints, c.bools, c.entities, c.strings, c.blobs];
  return lists.find((list) => list.length > 0) ?? [];
}

function writeRows(copy: Copy, table: Table__Output, entering: boolean): void {
  const columns = table.columns.map((column) => [column.field, cellsOf(column)] as const);
  table.entities.forEach((entity, row) => {
    const fields = entering ? {} : { ...copy.get(entity) };
    for (const [field, cells] of columns) fields[field] = cells[row];
    copy.set(entity, fields);
  });
}

export function applyDelta(copy: Copy, delta: ViewDelta__Output): void {
  for (const entity of delta.left) copy.delete(entity);
  for (const table of delta.entered) writeRows(copy, table, true);
  for (const table of delta.updated) writeRows(copy, table, false);
  if (delta.error) throw new Error(`view ${delta.view} was dropped: ${delta.error}`);
}
