"""The stepper's pictures in a real browser: live in JupyterLab, and exported to a file."""

import html

import pytest
from playwright.sync_api import expect

from fewest import domains, lab, mario, mazes, search, textbook, tiles
from fewest.lab.watching import captions
from jupyter_lab import drag, keep_picture, press

pytestmark = pytest.mark.slow
expect.set_options(timeout=120_000)

MARSH = ["S..99...", "..#99.#.", "..#...#G"]
BOARD = "2 4 3/7 1 6/0 5 8"
# What is wrong with the page as it stands: text that is small, cut off or out of the window, and anything that scrolls.
FAULTS = """(least) => {
    const faults = [], walker = document.createTreeWalker(document.querySelector(".fewest"), NodeFilter.SHOW_TEXT);
    for (let text; (text = walker.nextNode()); ) {
        const node = text.parentElement, range = document.createRange();
        if (!text.data.trim() || !node.checkVisibility()) continue;
        const size = parseFloat(getComputedStyle(node).fontSize) * (node.getScreenCTM?.().a ?? 1);
        if (size < least - 0.05) faults.push(`${size} px: ${text.data}`);
        range.selectNode(text);
        const box = range.getBoundingClientRect();
        for (let holder = node; holder && !node.closest(".partial"); holder = holder.parentElement) {
            const { left, top, right, bottom } = holder.getBoundingClientRect();
            const bounds = holder.matches(".panel, .stage, .listing, .lists, .fewest, .node");
            if (bounds && Math.max(left - box.left, box.right - right, top - box.top, box.bottom - bottom) > 4) {
                faults.push(`outside ${holder.className}: ${text.data}`);
            }
        }
    }
    const { scrollWidth, scrollHeight } = document.documentElement;
    if (scrollWidth > innerWidth || scrollHeight > innerHeight) faults.push("it scrolls");
    return faults;
}"""
CLIPPED = """(tree) => [...tree.querySelectorAll(".node")].filter((node) => {
    const [box, all, look] = [node, tree, node.firstElementChild ?? node].map((one) => one.getBoundingClientRect());
    const holds = (a, b) => Math.max(a.left - b.left, b.right - a.right, a.top - b.top, b.bottom - a.bottom) < 1;
    return !holds(all, box) || !holds(box, look);
}).length"""


@pytest.fixture
def exported(browser, tmp_path):
    """Opens a stepper's page from a file:// address, with no network."""
    page, errors = browser.new_page(viewport={"width": 1200, "height": 600}, offline=True), []
    page.on("pageerror", lambda error: errors.append(error.stack))

    def show(stepper):
        page.goto(stepper.save(tmp_path / "search.html").as_uri())
        expect(page.locator(".event").first).to_be_visible()
        return page

    yield show
    page.close()
    assert not errors


def line_of(panel):
    """The blue line's points."""
    points = panel.locator(".route").get_attribute("points").split()
    return [tuple(map(float, point.split(","))) for point in points]


def centres(cells):
    return [(column + 0.5, row + 0.5) for row, column in cells]


def test_the_manuals_example_ends_on_each_solution(jupyter):
    stepper = jupyter.show(f"lab.watch(domains.grid({MARSH}), 'a-star', 'mm')")
    expect(stepper.locator(".event").first).to_be_visible()
    panel = stepper.locator(".panel").last
    for method in ("mm", "nbs", "bae-star", "ara-star"):
        panel.get_by_label("Method").select_option(method)
        expect(panel.locator(".label")).to_have_text(f"{method} with manhattan")
        press(stepper, "To the end")
        expect(panel.locator(".ending")).to_have_text("Solved in 9 moves, at a cost of 25: optimal.")
        assert line_of(panel) == centres(search.solve(domains.grid(MARSH), method=method, compiled=False).states)
        if method == "mm":
            expect(panel.locator(".facts")).to_contain_text("two sides meet: 11 from the start + 14 to the goal = 25")
            keep_picture(stepper, "stepper")


def test_in_a_notebook_it_keeps_its_layout_from_step_to_step(jupyter):
    stepper = jupyter.show(f"lab.watch(domains.grid({MARSH}), 'a-star', 'mm')")
    expect(stepper.locator(".event").first).to_be_visible()
    layouts = set()
    for step in range(1, 5):
        expect(stepper.get_by_text(f"step {step} of")).to_be_visible()
        layouts.add(stepper.evaluate("(root) => `${root.className} ${getComputedStyle(root).fontSize}`"))
        press(stepper, "Step")
    assert len(layouts) == 1 and "fitted" not in layouts.pop()


def test_the_ends_hop_over_each_other_and_over_coins(jupyter):
    stepper = jupyter.show("lab.watch(mazes.Maze('.S.C.E.'))")
    expect(stepper.locator(".event")).to_be_visible()
    for cells, drawn in (
        ([5, 4, 3, 2, 1, 0], "ES.C..."),  # across the coin and S
        ([0, 1], "ES.C..."),  # dropped on S
        ([1, 0], "ES.C..."),
        ([0, 2], ".SEC..."),
        ([1, 6], "..EC..S"),
        ([6, 3], "..ECS.."),  # dropped on the coin
    ):
        drag(stepper.locator(".map"), (1, 7), *((0, column) for column in cells))
        expect(stepper.locator(".ending")).to_contain_text("Solved")
        assert jupyter.evaluate("str(w.puzzle)") == drawn


def test_no_board_is_clipped_in_the_tree(jupyter):
    stepper = jupyter.show(f"lab.watch('{BOARD}', 'misplaced')")
    expect(stepper.locator(".tree .look")).to_have_count(1)
    boards = []
    for _ in range(9):
        press(stepper, "Next node")
        boards.append(stepper.locator(".tree .look").count())
        assert stepper.locator(".tree").evaluate(CLIPPED) == 0
    assert max(boards) > 12
    keep_picture(stepper, "stepper-boards")


def test_a_long_maze_stays_still_while_it_is_edited(jupyter):
    stepper = jupyter.show("lab.watch(mazes.Maze([[0] * 150] * 5))")
    window = stepper.locator(".window")
    expect(stepper.locator(".overview")).to_be_visible()
    window.click(position={"x": 100, "y": 50})
    expect(stepper.locator(".ending")).to_contain_text("Solved")
    assert window.evaluate("node => node.scrollLeft") == 0
    press(stepper, "Back")
    assert window.evaluate("node => node.scrollLeft > node.clientWidth")
    keep_picture(stepper, "stepper-long")


@pytest.mark.parametrize(
    "methods", [("mm", "nbs", "bae-star"), ("ara-star", "rbfs", {"weight": 2}), ("greedy", textbook.ida_star)]
)
def test_a_page_steps_from_a_file_and_says_what_the_stills_say(exported, methods):
    stepper = lab.watch(domains.romania(), *methods)
    page, scene = exported(stepper), stepper._recorded()
    for step in range(max(map(len, scene.recordings))):
        said = page.locator(".panel").evaluate_all(
            "all => all.map((one) => ['.event', '.facts', '.total'].map((part) => one.querySelector(part).textContent))"
        )
        for words, recording in zip(said, scene.recordings, strict=True):
            now = min(step, len(recording) - 1)
            assert words == [say(recording, now) for say in (captions.event, captions.facts, captions.counts)]
        page.keyboard.press("ArrowRight")
    for panel, result in zip(page.locator(".panel").all(), stepper.results, strict=True):
        assert line_of(panel) == [result.instance.spot(state) for state in result.path]


def test_a_search_with_no_solution_ends_with_no_line(exported):
    page = exported(lab.watch(domains.romania(), "a-star", "mm", node_limit=2))
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_contain_text(["Stopped before the goal"] * 2)
    assert [line_of(panel) for panel in page.locator(".panel").all()] == [[], []]


def test_coins_are_numbered_along_the_route(exported):
    page = exported(lab.watch(mazes.Maze("C.S.C.C.E")))
    expect(page.locator(".mark")).to_have_text(["E", "S"])
    page.keyboard.press("End")
    expect(page.locator(".mark")).to_have_text(["1", "2", "3", "E", "S"])


@pytest.mark.parametrize("shape", [(7, 151), (151, 7)])
def test_a_long_map_follows_the_search(exported, shape):
    page = exported(lab.watch(mazes.random_maze(*shape, seed=1)))
    start, end = (page.locator(".mark").get_by_text(letter) for letter in "SE")
    expect(start).to_be_in_viewport()
    expect(end).not_to_be_in_viewport()
    page.keyboard.press("End")
    expect(end).to_be_in_viewport()
    expect(page.locator(".overview .whole-route")).to_be_in_viewport()


def failing(problem):
    return problem.successors(problem.start)[9]


SLIDES = {
    "graph": lambda: lab.watch(domains.romania(), "nbs"),
    "two graphs": lambda: lab.watch(domains.romania(), textbook.a_star, failing),
    "three graphs": lambda: lab.watch(domains.romania(), "a-star", "mm", {"weight": 2}),
    "two grids": lambda: lab.watch(domains.grid(MARSH), "a-star", "mm"),
    "coins": lambda: lab.watch(mazes.random_maze(9, 13, coins=4, seed=2)),
    "level": lambda: lab.watch(mario.named_level("meadow"), node_limit=60),
    "board": lambda: lab.watch(BOARD, "mm"),
    "large board": lambda: lab.watch(tiles.named_set("korf100")[0], textbook.ida_star, node_limit=50),
    "three boards": lambda: lab.watch(BOARD, "misplaced", "ida-star", "bae-star"),
    "words": lambda: lab.watch(textbook.Problem((0, "a long name"), lambda _: False, chain), node_limit=9),
}


def chain(state):
    return [(step, (state[0] + step, "a long name " * step), step) for step in (1, 6)]


@pytest.mark.parametrize("name", SLIDES)
def test_a_page_fits_a_slide(exported, name):
    page = exported(SLIDES[name]())
    last = int(page.get_by_label("Step", exact=True).get_attribute("max"))
    for view in ("Map", "Tree") if page.locator(".atlas").count() else ("",):
        press(page, *filter(None, [view]))
        for step in sorted({min(3, last), last // 3, last - 1, last}):
            page.get_by_label("Step", exact=True).fill(str(step))
            assert page.evaluate(FAULTS, 18) == []
            assert page.locator(".stage").first.bounding_box()["height"] > 200
            if step == last // 3:
                keep_picture(page, f"slide-{name}-{view}")


def test_a_page_follows_its_frame_and_leaves_the_keys_to_its_host(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    text = html.escape(lab.watch(domains.romania(), "a-star", "uniform-cost").page())
    page.set_content(f'<iframe style="border: 0" width="1200" height="600" srcdoc="{text}"></iframe>')
    expect(page.frame_locator("iframe").locator(".event").first).to_be_visible()
    assert page.evaluate("document.activeElement.tagName") == "BODY"
    for width, height, least in ((960, 520, 18), (1900, 950, 28), (700, 450, 13)):
        page.locator("iframe").evaluate("(node, size) => Object.assign(node, size)", {"width": width, "height": height})
        page.frames[1].wait_for_function(f"innerWidth === {width} && ({FAULTS})({least}).length === 0")
    page.close()
