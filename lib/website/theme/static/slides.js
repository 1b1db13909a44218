// Turn a chapter into slides. All else is hidden in place, so figures and questions stay live.
"use strict";

{
  const SIZES = [1, 0.92, 0.84, 0.76, 0.68]; // a slide takes the first at which it fits
  const SMALLEST_UNCUT = 0.84; // a box that needs a smaller size goes on to another slide
  const root = document.documentElement;
  const article = document.querySelector("article");
  const bar = document.getElementById("slide-bar");
  const style = document.getElementById("slide-style");
  const button = document.querySelector("button.slides");
  let slides = []; // each has `parts`, the elements that it shows, and may have a `note`
  let position = 0;

  /** Whether a block carries on the sentence before it, as a formula or a "where" does. */
  const continues = (block) =>
    block.matches("div.math, ul, ol, table") ||
    (block.firstChild?.nodeType === Node.TEXT_NODE && /^\p{Ll}/u.test(block.textContent));

  /** Whether the author has put <!-- slide --> before a block. */
  const isChosen = (block) => {
    let before = block.previousSibling;
    while (before instanceof Text) before = before.previousSibling;
    return before instanceof Comment && before.data.trim() === "slide";
  };

  const startsInBold = ([block]) => {
    const lead = block.querySelector(":scope > strong")?.textContent;
    return Boolean(lead) && block.textContent.replace(/^Proof\.\s*/, "").startsWith(lead);
  };

  /** Gather items into runs. An item stays in the last run if `joins(item, run)`. */
  const runsOf = (items, joins) => {
    const runs = [];
    for (const item of items) {
      if (runs.length && joins(item, runs.at(-1))) runs.at(-1).push(item);
      else runs.push([item]);
    }
    return runs;
  };

  const reveal = (parts) => {
    for (const element of article.querySelectorAll(".shown, .holds")) {
      element.classList.remove("shown", "holds");
    }
    for (const part of parts) {
      part.classList.add("shown");
      for (let outer = part.parentNode; outer !== article; outer = outer.parentNode) {
        outer.classList.add("holds");
      }
    }
  };

  const fitsAt = (size) => {
    root.style.setProperty("--slide-size", size);
    const boxes = [article, ...article.querySelectorAll(".shown, .shown :is(div.math, table)")];
    return article.scrollHeight <= article.clientHeight &&
      boxes.every((box) => box.scrollWidth <= box.clientWidth + 1);
  };

  /** Cut a box where it would overflow, and a proof at each of its steps as well. */
  const boxSlides = (box, heading, statement) => {
    const title = box.querySelector(":scope > .admonition-title");
    const body = box.querySelector(":scope > section") ?? box;
    const paragraphs = runsOf([...body.children].filter((block) => block !== title), continues);
    const isProof = !title;
    const hasSteps = paragraphs.some(startsInBold);
    const frame = isProof ? [heading] : [heading, title];
    const pages = runsOf(paragraphs, (paragraph, page) => {
      if (isProof && (!hasSteps || startsInBold(paragraph))) return false;
      reveal([...frame, ...page.flat(), ...paragraph]);
      return fitsAt(SMALLEST_UNCUT);
    });
    const partsOf = (first, last) => [...frame, ...pages.slice(first, last + 1).flat(2)];
    let first = 0;
    return pages.map((_, at) => {
      // As many of a proof's earlier steps stay on the screen as there is room for.
      for (; first < at; first++) {
        reveal(partsOf(first, at));
        if (isProof && fitsAt(SIZES[1])) break;
      }
      const part = pages.length > 1 ? `part ${at + 1} of ${pages.length}` : "";
      const proof = isProof && (statement ? `Proof of ${statement}` : "Proof");
      return { parts: partsOf(first, at), blocks: [box], note: [proof, part].filter(Boolean).join(", ") };
    });
  };

  /** A live figure needs the whole screen, so its caption and what to try follow it. */
  const liveSlides = (part, heading) => {
    const caption = part.querySelector("figcaption");
    const note = caption?.querySelector(".caption-number")?.textContent.trim().replace(/\.$/, "");
    const parts = caption ? [part, caption] : [part];
    return parts.map((shown) => ({ parts: [heading, shown], note }));
  };

  /** A chosen paragraph shares the slide of the box or formula beside it, if there is room. */
  const withProseJoined = (found) => {
    const joins = (slide, run) => {
      const before = run.at(-1);
      const adjacent = slide.blocks && slide.blocks[0] === before.blocks?.at(-1).nextElementSibling;
      if (!adjacent || run.length > 1 || before.isProse === slide.isProse) return false;
      reveal([...before.parts, ...slide.parts]);
      return fitsAt(SIZES[1]);
    };
    return runsOf(found, joins).map((run) => ({
      parts: run.flatMap(({ parts }) => parts),
      note: run.map(({ note }) => note).find(Boolean),
    }));
  };

  const sectionSlides = (section) => {
    const [heading, ...blocks] = [...section.children].filter((block) => !block.matches("span"));
    const found = heading.matches("h1") ? [{ parts: [heading] }] : [];
    let statement = ""; // the last result, which the next proof proves
    for (const run of runsOf(blocks, (block, [first]) => first.matches("p") && continues(block))) {
      const [block] = run;
      if (block.matches("section")) {
        found.push(...sectionSlides(block));
      } else if (block.matches(".admonition")) {
        found.push(...boxSlides(block, heading, statement));
        if (block.matches(".theorem, .lemma, .proposition, .corollary")) {
          statement = block.querySelector(".caption-number")?.textContent.trim();
        }
      } else if (block.matches(".rb-figure")) {
        found.push(...liveSlides(block, heading));
      } else if (run.some((part) => part.matches("div.math, table, figure"))) {
        found.push({ parts: [heading, ...run], blocks: run });
      } else if (isChosen(block)) {
        found.push({ parts: [heading, ...run], blocks: run, isProse: true });
      } else {
        const live = [...block.querySelectorAll("figure, .question")];
        found.push(...live.flatMap((part) => liveSlides(part, heading)));
      }
    }
    return found;
  };

  const fit = () => {
    SIZES.find(fitsAt);
    markScrollers(article);
  };

  const show = (wanted) => {
    position = Math.max(0, Math.min(wanted, slides.length - 1));
    const { parts, note = "" } = slides[position];
    reveal(parts);
    fit();
    article.scrollTop = 0;
    article.focus();
    bar.querySelector(".note").textContent = note;
    bar.querySelector(".count").textContent = `${position + 1} / ${slides.length}`;
  };

  /** Start at the first slide that the reader has not scrolled past. */
  const start = () => {
    const passed = new Set(
      [...article.querySelectorAll("h1, p, div, ul, ol, table, figure, figcaption, form")]
        .filter((element) => element.getBoundingClientRect().bottom < 80),
    );
    style.media = "screen";
    bar.hidden = false;
    article.tabIndex = 0;
    slides = withProseJoined(sectionSlides(article.querySelector("section")));
    const next = slides.findIndex(({ parts }) => !passed.has(parts.at(-1)));
    show(next < 0 ? slides.length : next);
  };

  const stop = () => {
    reveal([]);
    style.media = "not all";
    bar.hidden = true;
    article.removeAttribute("tabindex");
    slides[position].parts.at(-1).scrollIntoView({ block: "center" });
  };

  const steps = { ArrowRight: 1, PageDown: 1, " ": 1, ArrowLeft: -1, PageUp: -1 };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isTyping = target.matches(
      "textarea, input:not([type=range], [type=radio], [type=checkbox])",
    );
    if (key.toLowerCase() === "s" && !isTyping) return bar.hidden ? start() : stop();
    if (bar.hidden) return;
    if (key === "Escape") return stop();
    // A control keeps the keys that work it. A presenter's remote sends Page Up and Page Down.
    const isOwnKey = target.matches("input, textarea") || (key === " " && target.matches("button"));
    if (isOwnKey && !key.startsWith("Page")) return;
    const step = { ...steps, Home: -Infinity, End: Infinity }[key];
    if (!step) return;
    event.preventDefault();
    show(position + step);
  });

  // A link to another place in the chapter turns to its slide.
  article.addEventListener("click", (event) => {
    const anchor = event.target.closest("a[href^='#']")?.hash.slice(1);
    const place = anchor && document.getElementById(decodeURIComponent(anchor));
    if (bar.hidden || !place || event.pointerType === "touch") return;
    const at = slides.findIndex(({ parts }) => parts.some((part) => place.contains(part)));
    if (at >= 0) show(at);
  });
  // Feedback makes a question longer, and full screen changes the room.
  article.addEventListener("submit", () => bar.hidden || requestAnimationFrame(fit));
  addEventListener("resize", () => bar.hidden || fit());
  bar.querySelector("[name=previous]").onclick = () => show(position - 1);
  bar.querySelector("[name=next]").onclick = () => show(position + 1);
  bar.querySelector("[name=stop]").onclick = stop;
  button.onclick = start;
  button.hidden = false;
}
