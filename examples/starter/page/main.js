import { connect } from "./orrery.js";

const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const say = (text) => (document.querySelector("[role=status]").textContent = text);

// Each tab is a guest of its own, so open a second one for a second player.
sessionStorage.guest ??= crypto.getRandomValues(new Uint32Array(8)).join("-");
const game = await connect(location.origin, { guestSecret: sessionStorage.guest }).catch(
  (error) => {
    say(error.message);
    throw error;
  },
);
game.onStatus((status, cause) => say(status === "connected" ? "" : cause.reason));
say("");

const held = new Set();
function onKey(event) {
  if (!event.code.startsWith("Arrow") && event.code !== "Space") return;
  event.preventDefault();
  if (event.repeat) return;
  if (event.type === "keydown") held.add(event.code);
  else held.delete(event.code);
  if (event.code !== "Space") steer();
  else if (event.type === "keydown") grab();
}
addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
addEventListener("blur", () => {
  held.clear();
  steer();
});

function steer() {
  const axis = (less, more) => held.has(more) - held.has(less);
  const direction = { x: axis("ArrowLeft", "ArrowRight"), y: axis("ArrowUp", "ArrowDown") };
  game.send("Steer", { direction });
}

async function grab() {
  const verdict = await game.send("Grab");
  say(verdict.outcome === "accepted" ? "" : verdict.reason);
}

// Frames come 20 times a second, and this fills in the positions between them.
const positions = game.interpolate("Position", { maxSpeed: 30 });

function drawEntity(entity, { at }) {
  const [x, y] = [at.x, at.y].map((units) => canvas.width / 2 + units * 40);
  const score = game.get(entity, "Score");
  pen.fillStyle = game.get(entity, "Coin") ? "gold" : entity === game.self ? "skyblue" : "salmon";
  pen.beginPath();
  pen.arc(x, y, score ? 24 : 10, 0, 2 * Math.PI);
  pen.fill();
  pen.fillStyle = "black";
  if (score) pen.fillText(score.coins, x, y);
}

function draw(now) {
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { font: "24px system-ui", textAlign: "center", textBaseline: "middle" });
  for (const entity of game.all("Position").keys()) drawEntity(entity, positions.get(entity, now));
  requestAnimationFrame(draw);
}
requestAnimationFrame(draw);

// For the browser's console.
window.game = game;
