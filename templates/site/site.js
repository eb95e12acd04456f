// The arrow keys follow the links to the turns before and after. All else works without scripts.
for (const hint of document.querySelectorAll(".hint")) hint.hidden = false;

addEventListener("keydown", (event) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const link = rel && document.querySelector(`a[rel=${rel}]`);
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  // A wide table that has the focus needs these keys for scrolling.
  const scrolls = event.target.matches?.("pre, .scroll") && event.target.scrollWidth > event.target.clientWidth;
  if (link && !modified && !scrolls) link.click();
});
