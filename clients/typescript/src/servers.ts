/** How long a server that fell silent is passed over, since each attempt on it takes so long. */
const shunMs = 1000;
const maxLearned = 4;

/** Takes `http` and `https` too, so that a page can give its own address. */
export function socketUrl(url: string | URL): URL {
  const text = String(url).trim();
  if (!/^(ws|http)s?:\/\//i.test(text)) {
    throw new TypeError("the server's URL must start with ws://, wss://, http:// or https://");
  }
  const address = new URL(text.replace(/^http/i, "ws"));
  address.hash = "";
  return address;
}

function parse(text: string): URL | undefined {
  try {
    return socketUrl(text);
  } catch {
    return undefined;
  }
}

/** The members of one world's cluster, and which to try next. A round tries each of them once. */
export class Servers {
  readonly #given: number;
  readonly #urls: string[];
  #current: string;
  #leader: string | undefined;
  readonly #tried = new Set<string>();
  #silent: { url: string; until: number } | undefined;

  constructor(urls: readonly URL[], first: URL = urls[0]!) {
    this.#urls = [...new Set(urls.map(({ href }) => href))];
    this.#given = this.#urls.length;
    this.#current = first.href;
  }

  get current(): string {
    return this.#current;
  }

  get several(): boolean {
    return this.#urls.length > 1;
  }

  /** Takes the URL that the current server gave for its leader. Returns what to tell the player. */
  redirect(text: string): string {
    const leader = parse(text);
    if (!leader) return "the server is a standby, and knows of no leader";
    if (this.#dropsTls(leader)) {
      return `the leader at ${leader.host} has no TLS, so the player is not sent there`;
    }
    this.#leader = leader.href;
    if (!this.#urls.includes(leader.href)) this.#urls.push(leader.href);
    if (this.#urls.length > this.#given + maxLearned) this.#urls.splice(this.#given, 1);
    return `the game has moved to ${leader.host}`;
  }

  /** Reads the URL that the current server gave for another world, or says why it is of no use. */
  otherWorld(text: string): URL | string {
    const world = parse(text);
    if (!world) return "the player is in another world, whose address the server does not know";
    if (!this.#dropsTls(world)) return world;
    return `the world at ${world.host} has no TLS, so the player is not sent there`;
  }

  shunCurrent(): void {
    this.#silent = { url: this.#current, until: performance.now() + shunMs };
  }

  startRound(): void {
    this.#tried.clear();
  }

  /** Moves on from the current server. Returns false if that starts a new round. */
  advance(): boolean {
    const after = this.#urls.indexOf(this.#current) + 1;
    const order = [...this.#urls.slice(after), ...this.#urls.slice(0, after)];
    if (this.#leader !== undefined) order.unshift(this.#leader);
    this.#leader = undefined;
    const silent = this.#silent && performance.now() < this.#silent.until ? this.#silent.url : "";
    const usable = order.filter((url) => url !== silent);

    this.#tried.add(this.#current);
    const untried = usable.find((url) => !this.#tried.has(url));
    this.#current = untried ?? usable[0] ?? this.#current;
    if (untried === undefined) this.startRound();
    return untried !== undefined;
  }

  #dropsTls(url: URL): boolean {
    return this.#current.startsWith("wss:") && url.protocol !== "wss:";
  }
}
