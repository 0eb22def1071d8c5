import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, it } from "node:test";

import {
  RawConnection,
  eventually,
  playground,
  startDaemon,
  startPlayground,
  until,
} from "./harness/index.js";
import {
  admission,
  assertClosed,
  behindProxy,
  bystander,
  closes,
  from,
  metric,
  openTcp,
  patient,
} from "./harness/port.js";

// Most of these only wait for a deadline.
describe("limits", { concurrency: 4 }, () => {
  it("a client that breaks a rule of the transport is told why, and no other is harmed", async (t) => {
    const daemon = await startPlayground(t, ["--log-level", "debug"], patient);
    const play = await bystander(t, daemon.url);
    const repeat = (times, act) => (socket) => Array.from({ length: times }, () => act(socket));
    const { open, join } = RawConnection;
    const offences = [
      [join, (socket) => socket.send("hello"), 4000, /must be binary/],
      [join, (socket) => socket.send(Buffer.alloc(1), { mask: false }), 1002],
      [join, (socket) => socket.send(Buffer.from([0xff]), { binary: false }), 1007],
      [open, (socket) => socket.send(Buffer.alloc(16385)), 1009, /at most 16384 bytes/],
      [join, (socket) => socket.send(Buffer.alloc(4097)), 1009, /at most 4096 bytes/],
      [join, repeat(5, (socket) => socket.send(Buffer.alloc(1000), { fin: false })), 1009, /4096/],
      [join, repeat(2000, (socket) => socket.ping()), 4006, /sends too much/],
      [open, repeat(2000, (socket) => socket.pong()), 4006, /sends too much/],
    ];
    await Promise.all(
      offences.map(async ([start, offend, code, reason]) => {
        const offender = await start(t, daemon.url);
        offend(offender.socket);
        await assertClosed(offender, code, reason);
      }),
    );
    await play();
    assert.equal(await closes(daemon, "too_large"), 3);
    assert.equal(await closes(daemon, "malformed"), 3);
    for (const [, , code] of offences) await until(() => daemon.log().includes(`"code":"${code}"`));
    assert.equal(await closes(daemon, "kicked"), 0);
    await until(async () => (await metric(daemon, "orrery_player_connections")) === 1);
  });

  it("endless empty fragments are a flood", async (t) => {
    const daemon = await startPlayground(t, [], patient);
    const play = await bystander(t, daemon.url);
    const offender = await RawConnection.join(t, daemon.url);
    offender.socket.send(Buffer.alloc(0), { fin: false });
    const emptyContinuation = Buffer.from([0x00, 0x80, 1, 2, 3, 4]);
    offender.socket._socket.write(Buffer.alloc(6 << 20, emptyContinuation));
    await until(() => closes(daemon, "flood"));
    await play();
  });

  it("a message may come in fragments, and payloads are counted", async (t) => {
    const daemon = await startPlayground(t, [], patient);
    const player = await RawConnection.join(t, daemon.url);
    const before = await metric(daemon, "orrery_player_received_bytes_total");
    const input = player.input(1, "Say", { to: 0n, text: "x".repeat(3000) });
    player.socket.send(input.subarray(0, 700), { fin: false });
    player.socket.ping();
    player.socket.send(input.subarray(700));
    assert.equal((await player.verdict(1)).outcome, "accepted");
    assert.equal(await metric(daemon, "orrery_player_received_bytes_total"), before + input.length);
    await player.next("event");
    const received = Buffer.concat(player.messages).length;
    assert.ok((await metric(daemon, "orrery_player_sent_bytes_total")) >= received);
  });

  it("the handshake has a deadline, and a silent player must answer a ping", async (t) => {
    const daemon = await startPlayground(t, [], {
      ORRERY_LIMITS_PLAYER_HANDSHAKE_SECONDS: "2",
      ORRERY_LIMITS_PLAYER_STALL_SECONDS: "2",
    });
    const play = await eventually(() => bystander(t, daemon.url));
    const deaf = await eventually(() => RawConnection.join(t, daemon.url, {}, { autoPong: false }));
    const mute = await eventually(() => RawConnection.open(t, daemon.url));
    const silent = await openTcp(t, daemon);
    const dripping = await openTcp(t, daemon, "GET / HTTP/1.1\r\nX: ");
    const drip = setInterval(() => dripping.socket.write("x"), 100);
    t.after(() => clearInterval(drip));

    await assertClosed(mute, 4008, /did not say Hello/);
    assert.deepEqual([await silent.answer, await dripping.answer], ["", ""]);
    await assertClosed(deaf, 4008, /did not answer a ping/);
    await play();
  });

  for (const [limit, reason] of [
    [{ ORRERY_LIMITS_PLAYER_QUEUED_BYTES: "256KiB" }, /reads too slowly/],
    [
      { ORRERY_LIMITS_PLAYER_QUEUED_BYTES: "1GiB", ORRERY_LIMITS_PLAYER_STALL_SECONDS: "2" },
      /stopped reading/,
    ],
  ]) {
    it(`a client that never reads is closed: ${reason.source}`, async (t) => {
      const daemon = await startPlayground(t, [], {
        ...patient,
        ORRERY_LIMITS_PLAYER_MESSAGE_BYTES: "64KiB",
        ORRERY_LIMITS_PLAYER_INPUTS_PER_SECOND: "1000000",
        ...limit,
      });
      const play = await bystander(t, daemon.url);
      const offender = await RawConnection.join(t, daemon.url);
      offender.socket.pause();
      await until(async () => {
        // It must not be closed for its silence instead.
        offender.socket.pong();
        await play("Say", { to: 0n, text: "x".repeat(60_000) });
        return closes(daemon, "too_slow");
      });
      offender.socket.resume();
      await assertClosed(offender, 4007, reason);
      await play();
    });
  }

  it("one message may be larger than the limit on queued bytes", async (t) => {
    const daemon = await startPlayground(t, [], {
      ...patient,
      ORRERY_LIMITS_PLAYER_QUEUED_BYTES: "1024",
    });
    const player = await RawConnection.join(t, daemon.url);
    assert.ok(player.messages[0].length > 1024);
  });

  it("a full server says so, and has room again when a player goes", async (t) => {
    const daemon = await startPlayground(t, [], {
      ...patient,
      ORRERY_LIMITS_PLAYERS: "2",
      ORRERY_LIMITS_PLAYERS_PER_ADDRESS: "1",
    });
    // Loopback has no limit by address, and with no proxy the header means nothing.
    const play = await bystander(t, daemon.url, {}, from("192.0.2.1"));
    const second = await RawConnection.join(t, daemon.url, {}, from("192.0.2.1"));
    assert.equal(await admission(t, daemon.url), "1013 the server is full");
    second.cut();
    await until(() => closes(daemon, "cut"));
    await eventually(async () => assert.match(await admission(t, daemon.url), /^guest:/));
    await play();
  });

  for (const [players, most] of [
    [1, 1025],
    [180, 7 * 180],
  ]) {
    it(`connections that say nothing are limited too: ${most}`, async (t) => {
      const daemon = await startPlayground(t, [], {
        ...patient,
        ORRERY_LIMITS_PLAYERS: String(players),
        ORRERY_LIMITS_PLAYERS_PER_ADDRESS: "1000",
      });
      const play = await bystander(t, daemon.url);
      for (let opened = 0; opened < most; ++opened) await openTcp(t, daemon);
      await until(() => closes(daemon, "connection_limit"));
      assert.equal(await metric(daemon, "orrery_player_connections"), most);
      await play();
    });
  }

  it("players who use up their share of open files leave gRPC its own", async (t) => {
    const daemon = await startDaemon(t, ["--plugin", playground], patient, [
      "prlimit",
      "--nofile=256",
    ]);
    const play = await bystander(t, daemon.url);
    for (let opened = 0; opened < 200; ++opened) await openTcp(t, daemon);
    const refused = 'orrery_connections_refused_total{service="players"}';
    const share = 120;
    await until(async () => (await metric(daemon, refused)) >= 201 - share);
    await daemon.ctl("status");
    await play();
  });

  it("behind a proxy, players are limited by the address that it gives", async (t) => {
    const daemon = await startPlayground(t, behindProxy, {
      ...patient,
      ORRERY_LIMITS_PLAYERS_PER_ADDRESS: "1",
    });
    const play = await bystander(t, daemon.url, {}, from("192.0.2.1"));
    await RawConnection.join(t, daemon.url, {}, from("2001:db8:0:1::1"));
    await RawConnection.join(t, daemon.url);
    const taken = [
      from("192.0.2.1:5000"),
      from("::ffff:192.0.2.1"),
      from("198.51.100.7, 192.0.2.1"),
      from(["198.51.100.7", "192.0.2.1"]),
      from("[2001:db8:0:1:ffff::2]:5000"),
      {},
    ];
    for (const options of taken) {
      assert.match(await admission(t, daemon.url, {}, options), /^1013 .* from this address/);
    }
    for (const address of ["192.0.2.1, 192.0.2.2", "2001:db8:0:2::1"]) {
      assert.match(await admission(t, daemon.url, {}, from(address)), /^guest:/);
    }
    await assert.rejects(RawConnection.open(t, daemon.url, from("192.0.2.9, unknown")), /400/);

    const reasons = new Set();
    await assert.rejects(async () => {
      for (let opened = 0; opened < 2000; ++opened) {
        const { socket } = await RawConnection.open(t, daemon.url, from("192.0.2.3"));
        socket.close(1000);
        const [code, reason] = await once(socket, "close");
        reasons.add(`${code} ${reason}`);
      }
    }, /429/);
    assert.ok(reasons.has("1013 this address connects too often"));
    assert.equal(await closes(daemon, "connection_limit"), 1);
    assert.match(await admission(t, daemon.url, {}, from("192.0.2.4")), /^guest:/);
    await play();
  });

  it("random frames and sudden resets leave no connection behind", async (t) => {
    const daemon = await startPlayground(t, [], patient);
    const play = await bystander(t, daemon.url);
    let state = 17;
    const below = (bound) => (state = (state * 48271) % 0x7fffffff) % bound;
    const frame = () => {
      const payload = Array.from({ length: below(3) ? below(4) : below(126) }, () => below(256));
      const first = [0x82, 0x02, 0x00, 0x80, 0x81, 0x88, 0x89, 0x8a, below(256)][below(9)];
      const length = below(10) ? 0x80 | payload.length : below(256);
      return [first, length, 0, 0, 0, 0, ...payload];
    };
    for (let round = 0; round < 300; ++round) {
      const connection = await RawConnection.open(t, daemon.url);
      const tcp = connection.socket._socket;
      if (below(4) === 0) connection.hello();
      tcp.write(Buffer.from(Array.from({ length: below(6) }, frame).flat()));
      if (below(2) === 0) tcp.end();
      else tcp.resetAndDestroy();
    }
    await until(async () => (await metric(daemon, "orrery_player_connections")) === 1);
    assert.equal(await closes(daemon, "internal"), 0);
    await play();
  });

  it("a stop closes players with 1001, and waits for no stuck client", async (t) => {
    const daemon = await startPlayground(t, [], patient);
    const player = await RawConnection.join(t, daemon.url);
    const stuck = await RawConnection.join(t, daemon.url);
    stuck.socket.pause();
    await openTcp(t, daemon, "GET /");
    await daemon.stop();
    await assertClosed(player, 1001, /stopping/);
  });
});
