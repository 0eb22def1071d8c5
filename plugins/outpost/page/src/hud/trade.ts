import type { Entity } from "@orrery/client";

import type { Session } from "../session.js";
import type { Offer, Stack } from "../types.js";
import { byId, element, onKey, onSubmit } from "./dom.js";
import { report } from "./notices.js";

const inWords = ({ item, count }: Stack): string => `${count} ${item}`;

/** The server shows a player only the offers that it has made or been made. */
function offerCard(session: Session, from: Entity, { to, gives, wants }: Offer): HTMLElement {
  const { client } = session;
  const button = (text: string, onclick: () => unknown) => element("button", { onclick }, text);
  const accept = button("Accept", () => report(client.send("Accept", { from, gives, wants })));
  // New terms cannot slip in under a click that was meant for the old ones.
  accept.disabled = true;
  setTimeout(() => (accept.disabled = false), 1000);
  const decline = () => report(client.send("Decline", { from }));
  const terms = ` ${inWords(gives)} for ${inWords(wants)}`;
  const name = (entity: Entity) => element("bdi", {}, session.nameOf(entity));
  const parts =
    from === client.self
      ? ["You offer ", name(to), terms, button("Withdraw", decline)]
      : [name(from), " offers", terms, accept, button("Decline", decline)];
  return element("div", { className: "panel" }, ...parts);
}

function openForm(session: Session): void {
  const fill = (id: string, choices: [string, string][]) =>
    byId(id).replaceChildren(...choices.map(([value, text]) => element("option", { value }, text)));
  const items = session.client.resource("Catalog")?.items.map(({ name }) => name) ?? [];
  const owned = items.filter((item) => session.count(item) > 0);
  const partners = session.near("Name", 8);
  fill(
    "partner",
    partners.map(({ entity }) => [`${entity}`, session.nameOf(entity)]),
  );
  fill(
    "gives",
    owned.map((item) => [item, item]),
  );
  fill(
    "wants",
    items.map((item) => [item, item]),
  );
  byId("trade-hint").textContent = partners.length
    ? "A bot agrees if it can pay, and gets as many as it gives."
    : "Nobody is near enough to trade with.";
  byId<HTMLDialogElement>("trade-dialog").showModal();
}

export function showTrade(session: Session): void {
  const { client } = session;
  const draw = (): void => {
    const cards = [...client.all("Offer")].map(([from, offer]) => offerCard(session, from, offer));
    byId("offers").replaceChildren(...cards);
  };
  client.onEnter("Offer", draw);
  client.onChange("Offer", draw);
  client.onLeave("Offer", draw);

  const close = () => byId<HTMLDialogElement>("trade-dialog").close();
  const valueOf = (id: string) => byId<HTMLInputElement>(id).value;
  const stack = (id: string): Stack => ({ item: valueOf(id), count: +valueOf(`${id}-count`) });
  onKey("KeyT", () => openForm(session));
  byId("trade-cancel").onclick = close;
  // The form holds the ids of entities, which mean nothing in another world.
  client.onMove(close);
  onSubmit("trade", () => {
    close();
    const to = BigInt(valueOf("partner"));
    void report(client.send("Propose", { to, gives: stack("gives"), wants: stack("wants") }));
  });
}
