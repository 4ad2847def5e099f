// Pages for the `live` suite. Each key changes them, and a click on the lamp changes its colour.

export const LAMP = { x: 1200, y: 40 };

function page(title, content) {
  return `<style>
    body { font: 15px sans-serif; color: #0f172a; background: #f1f5f9; padding: 20px 40px }
    section { background: white; border-radius: 10px; box-shadow: 0 2px 8px #0002; padding: 16px }
    #lamp { position: absolute; left: ${LAMP.x - 40}px; top: ${LAMP.y - 20}px; width: 80px; height: 40px; background: #16a34a }
    #lamp.off { background: #dc2626 }
  </style><h1>${title}</h1><div id="lamp" onclick="classList.toggle('off')"></div>${content}`;
}

/** Each tick changes a clock, four figures and a row of a table, and adds a point to a chart. */
export function dashboard({ chartScrolls }) {
  const cards = ["Requests", "Errors", "Latency", "Users"].map(
    (name) => `<section style="flex: 1">${name}<h2></h2></section>`,
  );
  const services = Array.from(
    { length: 10 },
    (_, at) =>
      `<tr><td>service-${at}.example.org<td>Frankfurt, rack ${at + 11}<td>healthy<td class="load">0`,
  );
  return page(
    'Operations <small id="clock"></small>',
    `<div style="display: flex; gap: 20px">${cards.join("")}</div>
    <section style="margin: 20px 0"><svg width="1160" height="160"><polyline fill="none" stroke="#2563eb" stroke-width="2"/></svg></section>
    <section><table style="width: 100%; table-layout: fixed; line-height: 24px">${services.join("")}</table></section>
    <script>
      let time = 0;
      const noise = (at) => Math.abs(Math.sin(at * 12.9898) * 43758.5453) % 1;
      function tick() {
        time++;
        clock.textContent = new Date(1000 * time).toISOString().slice(11, 19);
        document.querySelectorAll("h2").forEach((figure, at) => {
          figure.textContent = Math.round(9000 * noise(4 * time + at));
        });
        const [first, length] = ${chartScrolls} ? [time, 60] : [0, 1 + ((time + 15) % 60)];
        const points = Array.from({ length }, (_, at) => [20 * at, 30 + 100 * noise(first + at)]);
        document.querySelector("polyline").setAttribute("points", points.join(" "));
        document.querySelectorAll(".load")[time % 10].textContent = (100 * noise(time)).toFixed(1);
      }
      tick();
      onkeydown = (event) => event.key === "Shift" || tick();
      // With this cursor the viewer leaves the space bar to the page.
      document.documentElement.style.cursor = "text";
    </script>`,
  );
}

export function form(title) {
  const fields = ["Name", "Company", "Street", "Town", "Postcode", "Country", "Telephone"].map(
    (name, at) =>
      `<label style="display: block; margin-bottom: 24px">${name}<br>
      <input ${at === 0 ? "autofocus" : ""} style="width: 700px; padding: 10px; font: inherit"></label>`,
  );
  const terms =
    "We use these details to deliver your order, and keep them for thirty days. ".repeat(6);
  return page(title, `<section>${fields.join("")}<p>${terms}</p></section>`);
}
