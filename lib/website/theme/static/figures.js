// Swap in the paths and the readout that were prepared for the controls' positions.
"use strict";

{
  const SIDEWAYS = 6; // pixels that a finger goes before it counts as dragging a slider

  const textOf = (element) => element.firstChild ?? element.appendChild(new Text());

  const bringToLife = (figure, { texts, pool, states }) => {
    const form = figure.querySelector("form");
    const names = new Set([...form.querySelectorAll("input")].map((input) => input.name));
    const controls = [...names].map((name) => form.elements.namedItem(name));
    const readout = textOf(figure.querySelector(".rb-readout"));
    const paths = [...figure.querySelectorAll("[data-mark]")]
      .sort((a, b) => a.dataset.mark - b.dataset.mark);
    let shown = { positions: [], parts: [] };

    // Only what differs is written, and text is changed in place: a new node would need its style.
    const show = () => {
      const positions = controls.map((control) => Number(control.value));
      let state = 0;
      positions.forEach((position, at) => {
        state = state * texts[at].length + position;
        const control = controls[at];
        if (position !== shown.positions[at] && control.type === "range") {
          control.ariaValueText = textOf(control.nextSibling).data = texts[at][position];
        }
      });
      const parts = states[state]; // the readout, and then each mark's path
      parts.forEach((part, at) => {
        if (part === shown.parts[at]) return;
        if (at === 0) readout.data = pool[part];
        else paths[at - 1].setAttribute("d", pool[part]);
      });
      shown = { positions, parts };
    };

    new ResizeObserver(([{ contentRect }]) => {
      figure.style.setProperty("--height", `${contentRect.height}px`);
      figure.classList.add("rb-sized");
    }).observe(figure.firstElementChild);
    form.oninput = show;
    form.onsubmit = (event) => event.preventDefault();
    form.querySelectorAll("[type=range]").forEach(ignoreScrolling);
    form.firstElementChild.disabled = false;
    keepForBack(`regretbook/${location.pathname}/${figure.parentNode.id}`, controls);
    show();
  };

  /** Back finds the controls where they were. A new visit opens on the worked example. */
  const keepForBack = (key, controls) => {
    try {
      const store = sessionStorage; // a browser may forbid this
      addEventListener("pagehide", () => store.setItem(key, controls.map(({ value }) => value)));
      if (performance.getEntriesByType("navigation")[0].type !== "back_forward") return;
      store.getItem(key)?.split(",").forEach((value, at) => (controls[at].value = value));
    } catch { /* forgotten */ }
  };

  /** A slider jumps to a finger at once. Hold it until the touch is a tap or a sideways drag. */
  const ignoreScrolling = (slider) => {
    let held = null;
    const release = () => {
      slider.value = held.wanted;
      held = null;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    };
    slider.onpointerdown = ({ pointerType, clientX: x, clientY: y }) => {
      held = pointerType === "touch" ? { x, y, value: slider.value, wanted: slider.value } : null;
    };
    slider.oninput = () => {
      if (!held) return;
      held.wanted = slider.value;
      slider.value = held.value;
    };
    slider.onpointermove = ({ clientX: x, clientY: y }) => {
      if (held && Math.abs(x - held.x) > Math.max(SIDEWAYS, Math.abs(y - held.y))) release();
    };
    slider.onpointerup = () => held && release();
    slider.ontouchend = slider.ontouchcancel = () => (held = null); // the page scrolled instead
  };

  for (const figure of document.querySelectorAll("[data-figure]")) {
    load(figure.dataset.figure).then(
      (data) => bringToLife(figure, data),
      () => sayFailed(figure, "The data that moves this figure"),
    );
  }
}
