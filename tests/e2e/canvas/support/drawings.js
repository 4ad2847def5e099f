// Drawings that run unchanged on Chromium's canvas and on ours. Each is sent to the browser as
// text, so it uses only its arguments: a context of SIZE by SIZE, a maker of scratch canvases, and
// a loaded photo. They cross the corner of four tiles.
export const SIZE = 400;

export const drawings = {
  "rects, circles and round rects"(c) {
    for (let at = 0; at < 5; at++) {
      c.fillStyle = `hsla(${at * 70}, 80%, 50%, 0.7)`;
      c.lineWidth = at + 1.5;
      c.fillRect(10.5 + at * 76, 10, 60, 50.25);
      c.strokeRect(70 + at * 76, 130, -60, -50);
      c.beginPath();
      c.arc(42 + at * 76, 190, 30, at, at + 2 * Math.PI);
      c.ellipse(42 + at * 76, 260, 32, 14, at, 0.5, 5, at % 2 === 1);
      c.fill();
      c.beginPath();
      c.roundRect(10 + at * 76, 310, 64, 70, [at * 12, { x: 20, y: 8 }, 4].slice(0, 1 + (at % 3)));
      c.fill();
      c.stroke();
    }
  },
  "curves, arcs and fill rules"(c) {
    const star = new Path2D(
      "M100 10 40 190 190 78H10l150 112z m130 40q40-60 80 0t70 0v90a70 40 20 1 1-120 0c-9-9-40-40-30-90",
    );
    c.fillStyle = "teal";
    c.fill(star, "evenodd");
    const moved = new Path2D();
    moved.addPath(star, new DOMMatrix().translate(20, 190).rotate(8).scale(0.8));
    c.fill(moved);
    c.lineWidth = 6;
    c.beginPath();
    c.moveTo(200, 390);
    c.arcTo(390, 390, 300, 200, 50);
    c.bezierCurveTo(300, 200, 200, 380, 250, 220);
    c.stroke();
  },
  "caps, joins and dashes"(c) {
    c.lineWidth = 14;
    ["butt", "round", "square"].forEach((cap, row) => {
      c.lineCap = cap;
      ["miter", "round", "bevel"].forEach((join, column) => {
        c.lineJoin = join;
        c.setLineDash(column === 2 ? [30, 20, 5] : []);
        c.lineDashOffset = 7 * row;
        c.stroke(new Path2D(`M${20 + column * 130} ${100 + row * 100}l30-70 30 60 40-30`));
      });
    });
    c.lineWidth = 4;
    c.setLineDash([12, 9]);
    c.strokeRect(20, 330, 120, 50);
    c.arc(250, 350, 36, 1, 1 - 2 * Math.PI, true);
    c.stroke();
  },
  "dots from segments of no length"(c) {
    c.lineWidth = 60;
    c.lineCap = "round";
    c.fillRect(0, 0, 10, 10);
    c.moveTo(100, 100);
    c.lineTo(100, 100);
    c.stroke();
    c.beginPath();
    c.moveTo(300, 100);
    c.lineTo(300, 100);
    c.moveTo(200, 300);
    c.lineTo(300, 300);
    c.stroke();
  },
  "a matrix that changes inside a path"(c) {
    c.translate(200, 200);
    for (let at = 0; at < 7; at++) {
      c.rotate(0.9);
      c.lineTo(150, 0);
      c.save();
      c.scale(1, 0.3);
      c.arc(90, 0, 40, 0, 3);
      c.restore();
    }
    c.scale(3, 1);
    c.fillStyle = "orange";
    c.fill();
    c.lineWidth = 4;
    c.stroke();
  },
  gradients(c) {
    const gradients = [
      c.createLinearGradient(20, 20, 180, 120),
      c.createRadialGradient(300, 100, 0, 300, 100, 90),
      c.createRadialGradient(60, 260, 10, 120, 310, 70),
      c.createConicGradient(1, 300, 300),
    ];
    gradients.forEach((gradient, at) => {
      for (const [offset, color] of [
        [1, "blue"],
        [0, "red"],
        [0.3, "#0f08"],
        [0.7, "gold"],
      ])
        gradient.addColorStop(offset, color);
      c.fillStyle = gradient;
      c.fillRect(200 * (at % 2), 200 * (at >> 1), 100, 200);
      c.fillRect(200 * (at % 2) + 100, 200 * (at >> 1), 100, 200);
    });
  },
  patterns(c, scratch, photo) {
    const cell = scratch(30, 30);
    cell.fillStyle = "purple";
    cell.fillRect(0, 0, 20, 20);
    cell.clearRect(5, 5, 10, 10);
    ["repeat", "repeat-x", "repeat-y", "no-repeat"].forEach((repetition, at) => {
      const pattern = c.createPattern(at % 3 === 0 ? photo : cell.canvas, repetition);
      pattern.setTransform({ e: 20, f: 30, a: 1 + (at >> 1), d: 1 });
      c.setTransform(1, 0, 0, 1, 200 * (at % 2), 200 * (at >> 1));
      c.imageSmoothingEnabled = at !== 2;
      c.fillStyle = pattern;
      c.fillRect(0, 0, 190, 190);
    });
  },
  shadows(c, _, photo) {
    Object.assign(c, {
      shadowColor: "#008c",
      shadowBlur: 12,
      shadowOffsetX: 14,
      shadowOffsetY: 9,
      fillStyle: "#f80a",
      lineWidth: 8,
    });
    c.fillRect(20, 20, 120, 90);
    c.drawImage(photo, 220, 30);
    c.scale(2, 1.5);
    c.strokeRect(20, 110, 120, 60);
    c.font = "bold 40px Liberation Sans";
    c.fillText("Shade", 20, 235);
  },
  "every composite operation"(c) {
    const names =
      `source-over source-in source-out source-atop destination-over destination-in destination-out
      destination-atop lighter copy xor multiply screen overlay darken lighten color-dodge color-burn hard-light
      soft-light difference exclusion hue saturation color luminosity`.split(/\s+/);
    names.forEach((name, at) => {
      c.save();
      c.translate(66 * (at % 6), 80 * Math.floor(at / 6));
      c.clip(new Path2D("M0 0h62v76H0z"));
      c.fillStyle = "#28cd";
      c.fillRect(2, 2, 40, 50);
      Object.assign(c, { globalCompositeOperation: name, globalAlpha: 0.8, fillStyle: "#e52" });
      c.beginPath();
      c.arc(38, 48, 22, 0, 7);
      c.fill();
      c.restore();
    });
  },
  filters(c, _, photo) {
    const filters = [
      "blur(3px)",
      "brightness(1.5)",
      "contrast(40%)",
      "grayscale(0.8)",
      "hue-rotate(100deg)",
      "invert(1)",
      "opacity(0.4)",
      "saturate(3)",
      "sepia()",
      "drop-shadow(6px 6px 3px red)",
      "blur(1px) invert(30%) sepia(1)",
    ];
    c.scale(2, 2);
    filters.forEach((filter, at) => {
      c.filter = filter;
      c.drawImage(photo, 5 + 50 * (at % 4), 10 + 62 * (at >> 2), 40, 40);
    });
  },
  clips(c) {
    c.beginPath();
    c.arc(200, 200, 190, 0, 7);
    c.clip();
    c.save();
    c.rotate(0.3);
    c.clip(new Path2D("M120 0h260v260H120z M200 80h90v90h-90z"), "evenodd");
    c.fillRect(0, -200, 600, 600);
    c.restore();
    c.clip(new Path2D("M0 250h400v100H0z"));
    c.clip(new Path2D("M50 0h220v400H50z"));
    c.fillStyle = "#0a08";
    c.fillRect(0, 0, 400, 400);
    c.clearRect(150, 200, 40, 200);
  },
  images(c, _, photo) {
    c.drawImage(photo, 10.3, 10);
    c.drawImage(photo, 10, 10, 30, 20, 100, 10, 150, 100);
    c.drawImage(photo, -20, -20, 120, 120, 390, 130, -130, -130);
    c.imageSmoothingEnabled = false;
    c.drawImage(photo, 0, 0, 16, 16, 10, 140, 160, 160);
    c.imageSmoothingEnabled = true;
    c.globalAlpha = 0.6;
    c.rotate(0.3);
    c.drawImage(photo, 260, 80, 170, 170);
  },
  "scratch canvases"(c, scratch) {
    const other = scratch(120, 120);
    other.fillStyle = "crimson";
    other.fillRect(-20, 10, 200, 60);
    other.globalCompositeOperation = "xor";
    other.fillRect(40, 40, 40, 200);
    c.fillStyle = "skyblue";
    c.fillRect(0, 0, 400, 60);
    c.drawImage(other.canvas, 10, 10);
    other.fillRect(0, 0, 20, 120);
    Object.assign(c, { globalAlpha: 0.7, shadowColor: "black", shadowOffsetY: 8 });
    c.drawImage(other.canvas, 10, 10, 90, 90, 200, 20, 90, 90);
    c.drawImage(c.canvas, 0, 130);
    c.reset();
    c.drawImage(other.canvas, 10, 10);
    c.drawImage(c.canvas, 130, 0);
    c.imageSmoothingEnabled = false;
    c.drawImage(other.canvas, 30, 30, 50, 50, 200, 200, 200, 200);
  },
  "scratch canvases with alpha and a shadow"(c, scratch) {
    const other = scratch(120, 120);
    other.fillRect(-20, 10, 200, 60);
    other.fillStyle = "lime";
    other.fillRect(40, 40, 40, 200);
    Object.assign(c, { globalAlpha: 0.7, shadowColor: "red", shadowOffsetY: 8, shadowBlur: 4 });
    c.drawImage(other.canvas, 10, 10, 90, 90, 200, 20, 90, 90);
    c.drawImage(c.canvas, 0, 170);
  },
  "scratch canvases that abut, turned and scaled"(c, scratch, photo) {
    const [plain, pictured] = [scratch(24, 24), scratch(24, 24)];
    plain.fillStyle = "#fffc";
    plain.fillRect(0, 0, 24, 24);
    pictured.drawImage(photo, 56, 0, 4, 4, 0, 0, 24, 24);
    c.fillRect(0, 0, 256, 256);
    for (const [tile, ...matrix] of [
      [plain, 1, 0.04, -0.04, 1, 20, 10],
      [plain, 0.87, 0, 0, 0.87, 140, 10],
      [pictured, 1, 0.2, -0.2, 1, 40, 125],
    ]) {
      c.setTransform(...matrix);
      for (let at = 0; at < 16; at++) c.drawImage(tile.canvas, 24 * (at % 4), 24 * (at >> 2));
    }
  },
  "text, narrowed"(c) {
    const gradient = c.createLinearGradient(0, 0, 600, 0);
    gradient.addColorStop(0, "red");
    gradient.addColorStop(1, "blue");
    Object.assign(c, { font: "bold 70px DejaVu Sans", fillStyle: gradient, lineWidth: 6 });
    c.fillText("HHHHHH", 120, 80, 120);
    c.strokeText("a wide caption", 10, 180, 220);
  },
  "pixels that are read and put back"(c, _, photo) {
    c.drawImage(photo, 0, 0, 256, 256);
    const pixels = c.getImageData(-10, 20, 200, 200);
    for (let at = 0; at < pixels.data.length; at += 4) pixels.data[at + 3] >>= 1;
    c.rotate(1);
    c.putImageData(pixels, 180, 170, 5, 30, 400, 150);
  },
  "text, aligned"(c) {
    c.font = "22px Liberation Sans";
    ["top", "hanging", "middle", "alphabetic", "ideographic", "bottom"].forEach((baseline, row) => {
      c.textBaseline = baseline;
      ["start", "center", "end"].forEach((align, column) => {
        c.textAlign = align;
        c.fillText("AVag fi", 10 + 190 * column, 30 + 66 * row);
      });
    });
  },
  "text, styled"(c) {
    c.font = "italic bold 38px Liberation Serif";
    c.strokeText("Stroked Wave", 10, 50);
    c.font = "30px Liberation Mono";
    c.fillText("Squeezed into less room", 10, 100, 250);
    c.font = "small-caps 30px Liberation Sans";
    c.fillText("Small Caps", 10, 150);
    c.font = "26px DejaVu Sans";
    Object.assign(c, { letterSpacing: "4px", wordSpacing: "0.5em" });
    c.fillText("far and wide", 10, 200);
    c.letterSpacing = c.wordSpacing = "0px";
    c.rotate(0.4);
    c.fillText("Turned text", 200, 150);
  },
  "text in two directions, with fallback and emoji"(c) {
    c.font = "30px DejaVu Sans";
    c.fillText("one שלום 123 עולם two", 10, 50);
    c.direction = "rtl";
    c.fillText("مرحبا (abc) بالعالم!", 390, 120);
    c.direction = "ltr";
    c.font = "30px Liberation Sans, DejaVu Sans";
    c.fillText("e\u0301 ∀x ⊂ Ж λ", 10, 200);
    c.font = "60px Noto Color Emoji";
    c.fillText("😀👩‍🚀🇳🇴👍🏽", 20, 290);
  },
};
