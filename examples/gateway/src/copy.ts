import type { Column__Output } from "./generated/orrery/v1/Column.js";
import type { Edit__Output } from "./generated/orrery/v1/Edit.js";
import type { Table__Output } from "./generated/orrery/v1/Table.js";
import type { ViewDelta__Output } from "./generated/orrery/v1/ViewDelta.js";
import { fromValue, type Plain, type PlainObject } from "./struct.js";

type Cell = Plain | Buffer | undefined;

/** Values by the name of their column: `row["Position.at.x"]`. */
export type Row = Record<string, Cell>;

/** A column fills only the list that fits its field's type. */
function cellsOf(c: Column__Output): Cell[] {
  const lists = [c.floats, c.doubles, c.ints, c.uints, c.bools, c.entities, c.strings, c.blobs];
  return lists.find((list) => list.length > 0) ?? c.values.map(fromValue);
}

/** Overwrites the table's columns in the rows with these keys, and adds those that are missing. */
function writeRows(rows: Map<string, Row>, keys: string[], table: Table__Output): void {
  const columns = table.columns.map((column) => [column.field, cellsOf(column)] as const);
  keys.forEach((key, index) => {
    const row = rows.get(key) ?? {};
    for (const [field, cells] of columns) row[field] = cells[index];
    for (const field of table.omitted) delete row[field];
    rows.set(key, row);
  });
}

function relationKeys({ components, entities, targets }: Table__Output): string[] {
  return entities.map((source, index) => `${components[0]} ${source} ${targets[index]}`);
}

function applyEdit(row: Row, field: string, edit: Edit__Output): void {
  // An index in decimal is as good a key of a list as a number is.
  let parent = row as PlainObject;
  let key = field;
  for (const step of edit.path) [parent, key] = [parent[key] as PlainObject, step];
  if (edit.set) {
    parent[key] = fromValue(edit.set);
  } else if (edit.splice) {
    const { index, remove, insert } = edit.splice;
    (parent[key] as Plain[]).splice(index, remove, ...insert.map(fromValue));
  } else if (edit.erase) {
    delete parent[key];
  } else {
    parent[key] = (parent[key] as string) + edit.append;
  }
}

/** All that a client holds of one view. */
export class Copy {
  /** By the entity's id. */
  readonly entities = new Map<string, Row>();
  /** By "TYPE SOURCE TARGET". */
  readonly relations = new Map<string, Row>();
  /** By the resource's name. */
  readonly resources = new Map<string, Row>();

  apply(delta: ViewDelta__Output): void {
    for (const entity of delta.left) this.entities.delete(entity);
    for (const table of delta.entered) {
      for (const entity of table.entities) this.entities.delete(entity);
      writeRows(this.entities, table.entities, table);
    }
    for (const table of delta.updated) writeRows(this.entities, table.entities, table);
    for (const key of delta.unrelated.flatMap(relationKeys)) this.relations.delete(key);
    for (const table of delta.related) writeRows(this.relations, relationKeys(table), table);
    for (const name of delta.resourcesLeft) this.resources.delete(name);
    for (const table of delta.resources) writeRows(this.resources, table.components, table);
    for (const { entity, target, field, edits } of delta.edited) {
      const row = this.rowOf(field.split(".")[0]!, entity, target);
      for (const edit of edits) applyEdit(row!, field, edit);
    }
    if (delta.error) throw new Error(`view ${delta.view} was dropped: ${delta.error}`);
  }

  private rowOf(type: string, entity: string, target: string): Row | undefined {
    if (entity === "0") return this.resources.get(type);
    if (target === "0") return this.entities.get(entity);
    return this.relations.get(`${type} ${entity} ${target}`);
  }
}
