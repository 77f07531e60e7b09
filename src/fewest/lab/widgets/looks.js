// What states look like. The page has the looks of the first states, and notes the others in `missing`.
const [MOST_LOOK_WIDTH, MOST_LOOK_HEIGHT, BARE_LOOK] = [19, 7.7, 3.6]; // in ems

function stateLooks(sceneNow) {
  const missing = new Set();
  const arePictures = () => Object.keys(sceneNow().shapes).length > 0;

  function find(state) {
    const look = sceneNow().looks[state];
    if (look === undefined) missing.add(state);
    return look ?? "…";
  }

  // A picture is just large enough for its text to be read. If that is too large, it is small and has no text.
  function scaleOf([width, height], em) {
    const readable = 1 / sceneNow().type;
    const isBare = width * readable > MOST_LOOK_WIDTH || height * readable > MOST_LOOK_HEIGHT;
    return { isBare, scale: em * (isBare ? Math.min(BARE_LOOK / height, (2.4 * BARE_LOOK) / width) : readable) };
  }

  function sizeOf(state, em) {
    const look = find(state);
    return Array.isArray(look) ? look.slice(0, 2).map((size) => size * scaleOf(look, em).scale) : [widthOf(look) * em, em];
  }

  function draw(state, em) {
    const look = find(state);
    if (!Array.isArray(look)) return make("span", { class: "words" }, look);
    const [[across, down, ...shapes], [width, height]] = [look, sizeOf(state, em)];
    const svg = make("svg", { class: "look", viewBox: `0 0 ${across} ${down}`, width: Math.ceil(width), height: Math.ceil(height) });
    withShapes(svg, shapes.map((shape) => sceneNow().shapes[shape]).join(""));
    if (scaleOf(look, em).isBare) svg.querySelectorAll("text").forEach((text) => text.remove());
    return svg;
  }

  return { missing, arePictures, sizeOf, draw, wordsOf: find };
}
