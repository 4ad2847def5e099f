// Random calls of a canvas, of every kind that the recorder writes differently.
import { Animation, createImageBitmap, ImageData, Path2D } from "paintwire";

const pick = (random, list) => list[Math.floor(random(list.length))];

export const randomColor = (random, alpha = 0.3 + random(0.6)) =>
  `rgb(${random(256)} ${random(256)} ${random(256)} / ${alpha})`;

/** What `drawSomething` draws, besides shapes and text. */
export async function makeProps(session, units = "screen") {
  const pixels = new ImageData(6, 6);
  pixels.data.set(pixels.data.map((_, at) => (at * 37) % 251));
  const scratch = session.createOffscreenCanvas(12, 12).getContext("2d");
  scratch.fillStyle = "teal";
  scratch.fill(new Path2D("M0 0L12 3L5 12Z"));
  scratch.clearRect(4, 4, 2, 2);
  const animation = new Animation(scratch.canvas);
  animation.addFrame();
  const star = new Path2D("M0 -4L3 4L-4 -1L4 -1L-3 4Z");
  return {
    image: await createImageBitmap(pixels),
    scratch: scratch.canvas,
    animation,
    star,
    units,
  };
}

function randomStyle(c, random, props) {
  if (random() < 0.8) return randomColor(random);
  if (random() < 0.4) return c.createPattern(pick(random, [props.image, props.scratch]), "repeat");
  const gradient = c.createLinearGradient(-9, 0, 9, 5);
  for (let stop = 0; stop < 5; stop++) gradient.addColorStop(stop / 4, randomColor(random));
  return gradient;
}

function setState(c, random, props) {
  if (random() < 0.3) c.rotate(random(7));
  if (random() < 0.3) c.scale(0.5 + random(), 0.5 + random());
  c.fillStyle = c.strokeStyle = randomStyle(c, random, props);
  c.lineWidth = pick(random, [0.3, 1, 2, 5]);
  c.lineCap = pick(random, ["butt", "round", "square"]);
  c.lineJoin = pick(random, ["miter", "round", "bevel"]);
  if (random() < 0.1) c.lineUnits = props.units;
  if (random() < 0.1) [c.minZoom, c.maxZoom] = random() < 0.5 ? [0, 2] : [2, Infinity];
  if (random() < 0.2) c.setLineDash([3, 2]);
  if (random() < 0.15) {
    c.shadowColor = randomColor(random);
    [c.shadowBlur, c.shadowOffsetX, c.shadowOffsetY] = [random(4), random(12) - 6, random(12) - 6];
  }
  if (random() < 0.08)
    c.filter = pick(random, ["blur(2px)", "drop-shadow(5px 3px 1px)", "sepia()"]);
  if (random() < 0.1) c.globalCompositeOperation = pick(random, ["multiply", "xor", "lighter"]);
  if (random() < 0.15) c.clip(pick(random, [props.star, new Path2D("M-5 -6h11v9h-11Z")]));
}

function randomPath(random, near) {
  const path = new Path2D();
  path.moveTo(near(), near());
  for (let left = 1 + random(3); left > 0; left--) {
    pick(random, [
      () => path.lineTo(near(), near()),
      () => path.lineTo(near(), near()),
      () => path.quadraticCurveTo(near(), near(), near(), near()),
      () => path.bezierCurveTo(near(), near(), near(), near(), near(), near()),
      () => path.arc(near(), near(), random(6), random(7), random(7)),
    ])();
  }
  if (random() < 0.3) path.closePath();
  return path;
}

/** Draws within about 20 px of `x` and `y`, and never an opaque rect. */
export function drawSomething(c, random, props, x, y) {
  const near = () => random(16) - 8;
  const rect = () => [near(), near(), 1 + random(8), 1 + random(8)];
  const instances = () => ({ positions: [near(), near(), near(), near()], sizes: [1, random(2)] });
  c.save();
  c.translate(x, y);
  setState(c, random, props);
  c.beginPath();
  pick(random, [
    () => c.fillRect(...rect()),
    () => c.strokeRect(...rect()),
    () => c.fill(randomPath(random, near)),
    () => c.stroke(randomPath(random, near)),
    () => c.stroke(randomPath(random, near)),
    () => c.stroke(c.roundRect(...rect(), [1, 2, 3, 0])),
    () => c.fill(c.arc(near(), near(), random(6), 0, 7)),
    () => c.fillText("Åg", near(), near()),
    () => c.strokeText("W", near(), near(), 6),
    () => c.drawImage(props.image, ...rect()),
    () => c.drawImage(props.scratch, ...rect()),
    () => c.drawAnimation(props.animation, 0, ...rect()),
    () => c.fillInstances(props.star, instances()),
    () => c.strokeInstances(props.star, instances()),
    () => c.fillInstances(props.star, { ...instances(), units: props.units }),
    () => {
      const [x, y] = [near(), near()];
      if (props.units === "screen") c.pinned(x, y, () => drawSomething(c, random, props, 0, 0));
    },
  ])();
  c.restore();
}
