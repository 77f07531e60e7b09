// What is wrong with the slide on the screen, as sentences.
() => {
  const slide = document.querySelector("section.present");
  const faults = [];
  const isOutside = (box) => box.left < 0 || box.top < 0 || box.right > 1280.5 || box.bottom > 720.5;
  const heading = slide.querySelector("h1, h2");
  if (!heading?.innerText.trim()) faults.push("It has no heading.");
  if (heading.offsetHeight > 2 * parseFloat(getComputedStyle(heading).fontSize)) faults.push("Its heading has two lines.");
  if (slide.scrollHeight > slide.clientHeight || slide.scrollWidth > slide.clientWidth) {
    faults.push(`It needs ${slide.scrollWidth} by ${slide.scrollHeight} pixels.`);
  }
  const labels = [];
  const texts = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const [text, element] = [texts.currentNode.data.trim(), texts.currentNode.parentElement];
    if (!text || element.closest(".notes")) continue;
    const range = document.createRange();
    range.selectNodeContents(texts.currentNode);
    const box = range.getBoundingClientRect();
    const matrix = element.getScreenCTM?.() ?? { a: 1, b: 0 };
    const pixels = parseFloat(getComputedStyle(element).fontSize) * Math.hypot(matrix.a, matrix.b);
    const least = element.closest("svg, pre, msup > :last-child") ? 18 : 28;
    if (pixels < least) faults.push(`"${text}" has ${pixels.toFixed(1)} px.`);
    if (isOutside(box)) faults.push(`"${text}" is off the screen.`);
    if (element.matches("text") && !matrix.b) labels.push({ text, box });
  }
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  for (const [at, one] of labels.entries()) {
    for (const other of labels.slice(0, at)) {
      if (shared(one.box, other.box, "left", "right") > 2 && shared(one.box, other.box, "top", "bottom") > 8) {
        faults.push(`"${one.text}" covers "${other.text}".`);
      }
    }
  }
  for (const element of slide.querySelectorAll("figure > svg, iframe, table, pre")) {
    if (!element.closest(".notes") && isOutside(element.getBoundingClientRect())) faults.push(`Its ${element.tagName} is cut off.`);
  }
  return faults;
}
