const size = 4096;
const gravity = 9.81;
const terminalSpeed = 50;

/** Moves bodies as the plugin million does, in plain arrays with three numbers for each. */
export class World {
  readonly positions: Float32Array;
  private readonly velocities: Float32Array;
  private readonly masses: Float32Array;

  constructor(readonly entities: number) {
    const length = 3 * entities;
    this.positions = Float32Array.from({ length }, () => Math.random() * size);
    this.velocities = Float32Array.from({ length }, (_, i) => (i % 3 === 1 ? 0 : randomSpeed()));
    this.masses = Float32Array.from({ length: entities }, () => 1 + Math.random());
  }

  steer(entity: number, x: number, z: number): void {
    this.velocities[3 * entity] = x;
    this.velocities[3 * entity + 2] = z;
  }

  advance(seconds: number): void {
    const { positions, velocities, masses } = this;
    for (let entity = 0; entity < this.entities; entity++) {
      const y = 3 * entity + 1;
      velocities[y] = Math.max(velocities[y] - gravity * masses[entity] * seconds, -terminalSpeed);
    }
    for (let i = 0; i < positions.length; i++) {
      positions[i] = (positions[i] + velocities[i] * seconds + size) % size;
    }
  }
}

export function randomSpeed(): number {
  return Math.random() * 16 - 8;
}
