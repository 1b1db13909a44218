// On the front page, show what questions.js has remembered, and lead back to what was missed.
"use strict";

// This runs again on Back, and when a question is answered in another tab.
for (const event of ["pageshow", "storage"]) {
  addEventListener(event, () => {
    const all = [...document.querySelectorAll(".your-progress [data-key]")];
    for (const item of all) item.dataset.last = JSON.parse(storage.get(item.dataset.key))?.last ?? "";
    // From disk, finding no answers does not show that there are none.
    const isKnown = location.protocol !== "file:" || all.some((item) => item.dataset.last);
    for (const note of document.querySelectorAll(".from-disk")) note.hidden = isKnown;
    for (const chapter of document.querySelectorAll(".your-progress > li")) {
      const questions = [...chapter.querySelectorAll("[data-key]")];
      const having = (last) => questions.filter((item) => item.dataset.last === last);
      const [right, missed, [next]] = ["right", "wrong", ""].map(having);
      const begun = right.length + missed.length > 0;
      chapter.querySelector("progress").value = right.length;
      chapter.querySelector(".tally").textContent = isKnown ? `${right.length} of ${questions.length} correct` : `${questions.length} questions`;
      for (const item of questions) {
        item.hidden = !missed.includes(item) && !(begun && item === next);
        item.firstElementChild.textContent = item === next ? "Next:" : "Try again:";
      }
    }
  });
}
